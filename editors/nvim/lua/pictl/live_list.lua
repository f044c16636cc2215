-- The live list, kept by a subscription that comes back by itself.

local Connection = require("pictl.connection")

---@class pictl.Instance
---@field id string
---@field agent? string
---@field can? string[]
---@field status string
---@field reason? string
---@field attention? "dialog"|"error"|"result"
---@field unread? boolean
---@field children? { running: integer, dialog: integer }
---@field detail? string
---@field repo? string
---@field branch? string
---@field project? string
---@field name? string
---@field host? string

local MIN_RETRY_MS = 100
local MAX_RETRY_MS = 5000

local M = {}

---Absent while there is no daemon.
---@type table<string, pictl.Instance>?
local rows
local following = false

---@param updated pictl.Instance[]
---@param removed string[]
local function apply(updated, removed)
  rows = rows or {}
  for _, id in ipairs(removed) do
    rows[id] = nil
  end
  for _, row in ipairs(updated) do
    rows[row.id] = row
  end
end

local function emit_change()
  vim.api.nvim_exec_autocmds("User", { pattern = "PictlChanged", modeline = false })
  vim.cmd("redrawstatus!")
end

---@param retry_ms integer
local function subscribe(retry_ms)
  local connection = Connection.open()
  connection.on_notification = function(method, change)
    if method == "instances.changed" then
      apply(change.updated, change.removed)
      emit_change()
    end
  end
  connection.on_close = function()
    if rows then
      rows = nil
      retry_ms = MIN_RETRY_MS
      emit_change()
    end
    vim.defer_fn(function()
      subscribe(math.min(retry_ms * 2, MAX_RETRY_MS))
    end, retry_ms)
  end
  connection:request("instances.subscribe", { remote = true }, function(error, snapshot)
    if error then
      connection:close()
    else
      apply(snapshot.instances, {})
      emit_change()
    end
  end)
end

---The rows by id. The first call starts following them.
---@return table<string, pictl.Instance>?
function M.rows()
  if not following then
    following = true
    subscribe(MIN_RETRY_MS)
  end
  return rows
end

return M
