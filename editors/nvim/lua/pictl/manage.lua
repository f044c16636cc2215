-- Starting a Pi, waiting for it, seeing its diff, renaming it and closing it.

local Connection = require("pictl.connection")
local ask = require("pictl.ask")
local view = require("pictl.view")

local M = {}

---The options of `pictl new` that may come before the prompt. Each takes a value.
local NEW_OPTIONS = { "-w", "--worktree", "--base", "-C", "--cwd", "-n", "--name", "--host", "--agent" }

---Runs `pictl new`, which has Neovim's environment and goes on if Neovim is closed.
---@param command { args: string }
function M.new(command)
  if vim.fn.executable("pictl") == 0 then
    view.notify("`pictl` is not on Neovim's PATH; add its folder", vim.log.levels.ERROR)
    return
  end
  local argv, prompt = { "pictl", "new" }, command.args
  while true do
    local option, value, rest = prompt:match("^(%S+)%s+(%S+)%s*(.*)$")
    if not vim.tbl_contains(NEW_OPTIONS, option) then
      break
    end
    -- No shell is there to expand a `~`, and another machine expands its own.
    local is_local_folder = (option == "-C" or option == "--cwd") and not command.args:find("--host", 1, true)
    vim.list_extend(argv, { option, is_local_folder and vim.fs.normalize(value) or value })
    prompt = rest
  end
  local on_exit = vim.schedule_wrap(function(result)
    local said = vim.trim((result.stderr:gsub("pictl: ", "")))
    if result.code ~= 0 then
      return view.notify(said, vim.log.levels.ERROR)
    end
    view.notify(said == "" and "started" or "started; " .. said)
  end)
  vim.system(argv, { stdin = prompt, text = true, detach = true }, on_exit)
end

---Picks a Pi, and says when it has nothing left to do or asks something.
function M.wait()
  ask.choose("wait", "Wait for Pi", function(row)
    ask.request("instances.wait", { target = row.id, ["until"] = { "idle", "waiting/dialog" } }, function(now)
      view.notify(view.describe(now))
    end)
  end)
end

---Picks a Pi, and opens all that it changed in a new tab.
function M.diff()
  ask.choose("diff", "Diff of Pi", function(row)
    ask.request("instances.diff", { target = row.id }, function(diff)
      for _, note in ipairs(diff.notes or {}) do
        view.notify(note, vim.log.levels.WARN)
      end
      if diff.text == "" then
        return view.notify("it has changed nothing")
      end
      local buffer = vim.api.nvim_create_buf(false, true)
      vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(diff.text, "\n", { plain = true, trimempty = true }))
      vim.bo[buffer].bufhidden = "wipe"
      vim.bo[buffer].modifiable = false
      vim.cmd("tab sbuffer " .. buffer)
      vim.bo[buffer].filetype = "diff"
      if diff.truncated then
        view.notify("the diff is cut at 6 MiB", vim.log.levels.WARN)
      end
    end)
  end)
end

---@param command { args: string }
function M.rename(command)
  ask.choose("rename", "Rename Pi", function(row)
    ask.request("instances.rename", { target = row.id, name = command.args }, function()
      view.notify("renamed")
    end)
  end)
end

---@param request table
local function send_close(request)
  ask.request("instances.close", request, function(outcomes)
    local error = outcomes[1].error
    view.notify(error and error.message or "closed", error and vim.log.levels.ERROR)
    for _, unsent in ipairs(outcomes[1].dropped or {}) do
      local kind = unsent.is_draft and "its draft" or "a queued prompt"
      view.notify(("dropped %s: %s"):format(kind, unsent.text), vim.log.levels.WARN)
    end
  end)
end

---Lists the worktree's ignored files, if it has any, and goes on only after a yes.
---@param request table
---@param ignored string[]
local function close_with_consent(request, ignored)
  request.delete_ignored = ignored
  local list = table.concat(vim.tbl_map(view.sanitize, ignored), "\n")
  local question = list .. "\nDelete these with the worktree? They are ignored by git."
  if #ignored == 0 or vim.fn.confirm(question, "&Yes\n&No", 2) == 1 then
    send_close(request)
  end
end

---With `!`, a Pi that is working is closed too. With the argument `worktree`, that is removed.
---@param command { args: string, bang: boolean }
function M.close(command)
  if command.args ~= "" and command.args ~= "worktree" then
    view.notify("its only argument is `worktree`", vim.log.levels.ERROR)
    return
  end
  ask.choose("close", "Close Pi", function(row)
    local request = { targets = { row.id }, force = command.bang, worktree = command.args == "worktree" }
    Connection.request_once("instances.close", vim.tbl_extend("force", request, { dry_run = true }), function(error, plans)
      if error then
        return view.notify((error.message:gsub("%-%-force", "!")), vim.log.levels.ERROR)
      end
      close_with_consent(request, plans[1].ignored)
    end)
  end)
end

return M
