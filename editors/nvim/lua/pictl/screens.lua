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
  ask.request("instances.diff", { target = id }, view.show_diff)
end

return M
