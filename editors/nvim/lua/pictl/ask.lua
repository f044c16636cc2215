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

---The actions that work on `row`; with `action`, only that one.
---@param row { actions: pictl.Offer[] }
---@param action string?
---@return pictl.Offer[]
local function offers(row, action)
  return vim.tbl_filter(function(offer)
    return not offer.refusal and offer.action == (action or offer.action)
  end, row.actions)
end

---The rows on which `action` works, or with nil any action.
---@generic Row
---@param rows Row[]
---@param action string?
---@return Row[]
function M.offering(rows, action)
  return vim.tbl_filter(function(row)
    return #offers(row, action) > 0
  end, rows)
end

---Has the user pick one of the rows on which `action` works, or with nil any row.
---@param action string?
---@param on_choice fun(row: pictl.Row, list: pictl.List)
function M.choose(action, on_choice)
  M.request("views.list", { remote = true }, function(list)
    local rows = M.offering(list.rows, action)
    if #rows == 0 then
      return view.notify(#list.rows == 0 and list.empty or action .. " works on none of the agents that are running")
    end
    local prompt = action and "pictl " .. action or "pictl"
    vim.ui.select(rows, { prompt = prompt, format_item = view.describe, kind = "pictl" }, function(row)
      if row then
        on_choice(row, list)
      end
    end)
  end)
end

---Gives the row's offer of `action`. Without `action`, the user picks one under `prompt`.
---@param row { actions: pictl.Offer[] }
---@param action string?
---@param prompt string
---@param on_choice fun(offer: pictl.Offer)
function M.choose_offer(row, action, prompt, on_choice)
  if action then
    on_choice(offers(row, action)[1])
    return
  end
  local function label(offer)
    return offer.label
  end
  vim.ui.select(offers(row), { prompt = prompt, format_item = label, kind = "pictl_action" }, function(offer)
    if offer then
      on_choice(offer)
    end
  end)
end

return M
