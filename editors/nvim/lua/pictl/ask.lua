-- Asking the daemon, and asking the user which agent.

local Connection = require("pictl.connection")
local view = require("pictl.view")

---@class pictl.List
---@field rows pictl.Row[]
---@field empty string
---@field timing pictl.Timing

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

---The actions that work on `row`.
---@param row pictl.Row
---@return pictl.Offer[]
function M.offers(row)
  return vim.tbl_filter(function(offer)
    return not offer.refusal
  end, row.actions)
end

---Has the user pick one of the rows on which `action` works, or with nil any row.
---@param action string?
---@param on_choice fun(row: pictl.Row, offer: pictl.Offer?, list: pictl.List)
function M.choose(action, on_choice)
  M.request("views.list", { remote = true }, function(list)
    ---@param row pictl.Row
    ---@return pictl.Offer?
    local function offer_of(row)
      return vim.iter(M.offers(row)):find(function(offer)
        return offer.action == action
      end)
    end
    local rows = action and vim.tbl_filter(offer_of, list.rows) or list.rows
    if #rows == 0 then
      return view.notify(#list.rows == 0 and list.empty or action .. " works on none of the agents that are running")
    end
    local prompt = action and "pictl " .. action or "pictl"
    vim.ui.select(rows, { prompt = prompt, format_item = view.describe, kind = "pictl" }, function(row)
      if row then
        on_choice(row, offer_of(row), list)
      end
    end)
  end)
end

return M
