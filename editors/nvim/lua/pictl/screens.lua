-- The actions that a front end carries out itself, by their names.

local ask = require("pictl.ask")
local view = require("pictl.view")

---@type table<string, fun(row: pictl.Row, timing: pictl.Timing)>
local M = {}

function M.jump(row)
  ask.jump(row.instance.id)
end

function M.answer(row, timing)
  local id = row.instance.id
  ask.request("instances.question", { target = id, width = vim.o.columns }, function(question)
    if not question then
      view.notify("that question is no longer open")
    elseif question.kind == "in_pane" then
      view.notify("answer in its pane")
      ask.jump(id)
    else
      require("pictl.answer").show(id, question, timing)
    end
  end)
end

function M.diff(row)
  ask.request("instances.diff", { target = row.instance.id }, function(diff)
    require("pictl.diff").show(diff, { id = row.instance.id, name = view.text(row.cells.task), has_files = true })
  end)
end

return M
