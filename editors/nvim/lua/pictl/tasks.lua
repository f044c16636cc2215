-- The tasks, with or without an agent, and the history.

local actions = require("pictl.actions")
local ask = require("pictl.ask")
local view = require("pictl.view")

---@alias pictl.Task { id: string, name: string, folder: string?, instances: string[] }

---@class pictl.TaskRow
---@field task pictl.Task
---@field facts pictl.Piece[]
---@field actions pictl.Offer[]

local M = {}

---@param problems { message: string }[]
local function warn_of(problems)
  for _, problem in ipairs(problems) do
    view.notify(problem.message, vim.log.levels.WARN)
  end
end

---@param row pictl.TaskRow
---@return string
local function describe(row)
  return view.text(row.facts)
end

---@param task pictl.Task
---@param offer pictl.Offer
local function take(task, offer)
  if offer.by ~= "front_end" then
    actions.run(offer)
  elseif offer.action == "jump" then
    ask.jump(task.instances[1])
  elseif offer.action == "diff" then
    ask.request("tasks.diff", { target = task.id }, function(diff)
      require("pictl.diff").show(diff, { id = task.id, name = task.name, has_files = task.folder ~= nil })
    end)
  end
end

---Has the user pick a task, and does `action` with it. Without `action`, they pick that too.
---@param action? string
function M.pick(action)
  ask.request("views.tasks", {}, function(tasks)
    warn_of(tasks.list.problems)
    local options = { prompt = "pictl " .. (action or "tasks"), format_item = describe, kind = "pictl_task" }
    local has_any = ask.pick(tasks.rows, action, options, function(row)
      ask.choose_offer(row, action, describe(row), function(offer)
        take(row.task, offer)
      end)
    end)
    if not has_any then
      view.notify(#tasks.rows == 0 and tasks.empty or action .. " works on none of the tasks")
    end
  end)
end

---Shows what has happened, newest first, below its total.
function M.history()
  ask.request("views.history", { remote = true, width = vim.o.columns }, function(history)
    warn_of(history.problems)
    if #history.lines == 0 then
      return view.notify(history.empty)
    end
    view.show_lines(vim.tbl_map(view.text, vim.list_extend({ history.summary }, history.lines)))
  end)
end

return M
