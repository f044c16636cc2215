-- Asking the daemon, and asking the user which agent.

local Connection = require("pictl.connection")
local view = require("pictl.view")

---@class pictl.List
---@field rows pictl.Row[]
---@field empty string
---@field timing pictl.Timing

---@class pictl.Among
---@field owner? pictl.Owner Only its agents are offered.
---@field always_asks? boolean The choice is also the user's confirmation.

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

---Moves this tmux client to an agent.
---@param id string
function M.jump(id)
  local socket = (vim.env.TMUX or ""):match("^(.*),%d+,%-?%d+$")
  M.request("instances.jump", { target = id, from_pane = vim.env.TMUX_PANE, from_socket = socket })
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

---@param row pictl.Row
---@param owner pictl.Owner
---@return boolean
local function is_of(row, owner)
  local instance = row.instance
  return instance.id == owner.id or (not instance.parent and instance.work ~= nil and instance.work.id == owner.id)
end

---Has the user pick one of the `rows` on which `action` works, or with nil any.
---A single one is taken unasked, if there is no other or the action only shows something.
---@generic Row
---@param rows Row[]
---@param action string?
---@param options { prompt: string, format_item: function, kind: string, always_asks: boolean? }
---@param on_choice fun(row: Row)
---@return boolean has_any
function M.pick(rows, action, options, on_choice)
  local choices = vim.tbl_filter(function(row)
    return #offers(row, action) > 0
  end, rows)
  local is_plain = #choices == 1 and (#rows == 1 or (action and offers(choices[1], action)[1].by == "front_end"))
  if is_plain and not options.always_asks then
    on_choice(choices[1])
  elseif #choices > 0 then
    vim.ui.select(choices, options, function(row)
      if row then
        on_choice(row)
      end
    end)
  end
  return #choices > 0
end

---Has the user pick an agent on which `action` works, or with nil any.
---@param action string?
---@param among pictl.Among
---@param on_choice fun(row: pictl.Row, list: pictl.List)
function M.choose(action, among, on_choice)
  M.request("views.list", { remote = true }, function(list)
    local owner = among.owner
    local rows = vim.tbl_filter(function(row)
      return not owner or is_of(row, owner)
    end, list.rows)
    if #rows == 0 then
      return view.notify(owner and owner.name .. " has no agent running; `:PictlTasks resume` starts one" or list.empty)
    end
    local prompt = action and "pictl " .. action or "pictl"
    local options = { prompt = prompt, format_item = view.describe, kind = "pictl", always_asks = among.always_asks }
    local has_any = M.pick(rows, action, options, function(row)
      on_choice(row, list)
    end)
    if not has_any then
      local which = owner and "of " .. owner.name or "that are running"
      view.notify(("%s works on none of the agents %s"):format(action, which))
    end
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
