-- The tasks, with or without an agent, and the history.

local actions = require("pictl.actions")
local ask = require("pictl.ask")
local screens = require("pictl.screens")
local view = require("pictl.view")

---@class pictl.TaskRow
---@field task { id: string, instances: string[] }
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

---@param row pictl.TaskRow
---@param offer pictl.Offer
---@param timing pictl.Timing
local function take(row, offer, timing)
  if offer.by ~= "front_end" then
    actions.run(offer)
  elseif offer.action == "jump" then
    screens.jump(row.task.instances[1], timing)
  elseif offer.action == "diff" then
    ask.request("tasks.diff", { target = row.task.id }, view.show_diff)
  end
end

---Has the user pick a task, and does `action` with it. Without `action`, they pick that too.
---@param action? string
function M.pick(action)
  ask.request("views.tasks", {}, function(tasks)
    warn_of(tasks.list.problems)
    local rows = ask.offering(tasks.rows, action)
    if #rows == 0 then
      return view.notify(#tasks.rows == 0 and tasks.empty or action .. " works on none of the tasks")
    end
    local prompt = "pictl " .. (action or "tasks")
    vim.ui.select(rows, { prompt = prompt, format_item = describe, kind = "pictl_task" }, function(row)
      if row then
        ask.choose_offer(row, action, describe(row), function(offer)
          take(row, offer, tasks.timing)
        end)
      end
    end)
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
