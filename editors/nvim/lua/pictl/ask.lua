-- Asking the daemon, and asking the user which Pi.

local Connection = require("pictl.connection")
local view = require("pictl.view")

local M = {}

---Asks the daemon, and shows a failure.
---@param method string
---@param params table
---@param on_result? fun(result: any)
function M.request(method, params, on_result)
  Connection.request_once(method, params, function(error, result)
    if error then
      view.notify(error.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result)
    end
  end)
end

---@param rows pictl.Instance[]
---@param prompt string
---@param on_choice fun(row: pictl.Instance)
function M.select_row(rows, prompt, on_choice)
  vim.ui.select(rows, { prompt = prompt, format_item = view.describe, kind = "pictl" }, function(row)
    if row then
      on_choice(row)
    end
  end)
end

---A Pi is offered everything: what it lacks, `/reload` brings, and the daemon's refusal says so.
---@param row pictl.Instance
---@param verb string
---@return boolean
local function offers(row, verb)
  return (row.agent or "pi") == "pi" or vim.tbl_contains(row.can or {}, verb)
end

---Has the user pick one of the rows on which `verb` works.
---@param verb string
---@param prompt string
---@param on_choice fun(row: pictl.Instance)
function M.choose(verb, prompt, on_choice)
  M.request("instances.list", { remote = true }, function(list)
    if #list.instances == 0 then
      return view.notify("no Pi is running")
    end
    local rows = vim.tbl_filter(function(row)
      return offers(row, verb)
    end, list.instances)
    if #rows == 0 then
      return view.notify(verb .. " works on none of the agents that are running")
    end
    M.select_row(rows, prompt, on_choice)
  end)
end

return M
