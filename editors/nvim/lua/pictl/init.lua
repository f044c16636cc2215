-- pictl in Neovim: see which agent needs you, go there, and send it what you are looking at.

local actions = require("pictl.actions")
local ask = require("pictl.ask")
local screens = require("pictl.screens")
local view = require("pictl.view")

local M = {}

---The options of `pictl new` that may come before the prompt, each with the name of the answer that it gives.
local NEW_OPTIONS = {
  ["-w"] = "branch",
  ["--worktree"] = "branch",
  ["--base"] = "base",
  ["-C"] = "folder",
  ["--cwd"] = "folder",
  ["-n"] = "name",
  ["--name"] = "name",
  ["--host"] = "host",
  ["--agent"] = "agent",
}

---The plugin has no options, and works without this. Plugin managers call it.
function M.setup() end

---Has the user pick a row, and does `action` with it. Without `action`, they pick that too.
---@param action? string
---@param given? table<string, string?> Answers that need not be asked for.
---@param among? pictl.Among
function M.act(action, given, among)
  ask.choose(action, among or {}, function(row, list)
    ask.choose_offer(row, action, view.describe(row), function(offer)
      if offer.by ~= "front_end" then
        actions.run(offer, row.instance.id, given)
      elseif screens[offer.action] then
        screens[offer.action](row, list.timing)
      end
    end)
  end)
end

---Starts an agent in Neovim's folder.
---@param command { args: string }
function M.new(command)
  local answers = { prompt = command.args }
  while true do
    local option, value, rest = answers.prompt:match("^(%S+)%s+(%S+)%s*(.*)$")
    if not NEW_OPTIONS[option] then
      break
    end
    answers[NEW_OPTIONS[option]], answers.prompt = value, rest
  end
  if answers.host then
    answers.folder = answers.folder or "~"
  else
    -- No shell is there to expand a variable.
    answers.folder = vim.fs.normalize(answers.folder or vim.fn.getcwd())
  end
  actions.proceed({ by = "pictl" }, { action = "new", answers = answers }, {})
end

---With `!`, an agent that is working is closed without a question. With the argument `worktree`, that is removed.
---@param command { args: string, bang: boolean }
function M.close(command)
  if command.args ~= "" and command.args ~= "worktree" then
    view.notify("its only argument is `worktree`", vim.log.levels.ERROR)
    return
  end
  local given = { close = command.args == "worktree" and "w" or "y", force = command.bang and "y" or nil }
  M.act("close", given, { always_asks = true })
end

---Sends a range of the buffer, with its file and line numbers, to the agent whose diff it is, or else a picked one.
---@param command pictl.RangeCommand
function M.send(command)
  M.act("send", { text = require("pictl.selection").prompt(command) }, { owner = require("pictl.diff").owner() })
end

---Opens `pictl review` for a target, for the diff on the screen, or else for an agent that is then picked.
---@param command { args: string }
function M.review(command)
  local owner = require("pictl.diff").owner()
  local target = command.args ~= "" and command.args or (owner and owner.id)
  if target then
    view.run_in_tab({ "review", target })
    return
  end
  ask.choose("diff", {}, function(row)
    view.run_in_tab({ "review", row.instance.id })
  end)
end

---Counts such as `?1 ▸3`; empty when all is quiet, and `pictl off` without a daemon. It never waits.
---@return string
function M.statusline()
  return require("pictl.counts").get() or "pictl off"
end

return M
