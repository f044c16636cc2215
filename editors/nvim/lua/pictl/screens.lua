-- The actions that a front end carries out itself, by their names.

local ask = require("pictl.ask")
local view = require("pictl.view")

---@type table<string, fun(id: string, timing: pictl.Timing)>
local M = {}

function M.jump(id)
  local socket = (vim.env.TMUX or ""):match("^(.*),%d+,%-?%d+$")
  ask.request("instances.jump", { target = id, from_pane = vim.env.TMUX_PANE, from_socket = socket })
end

function M.answer(id, timing)
  ask.request("instances.question", { target = id, width = vim.o.columns }, function(question)
    if not question then
      view.notify("that question is no longer open")
    elseif question.kind == "in_pane" then
      view.notify("answer in its pane")
      M.jump(id, timing)
    else
      require("pictl.answer").show(id, question, timing)
    end
  end)
end

function M.diff(id)
  ask.request("instances.diff", { target = id }, function(diff)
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
end

return M
