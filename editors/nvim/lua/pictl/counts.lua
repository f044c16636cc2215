-- The counts for a status line, kept by a subscription that comes back by itself.

local Connection = require("pictl.connection")
local view = require("pictl.view")

local MIN_RETRY_MS = 100
local MAX_RETRY_MS = 5000

local M = {}

---Absent while there is no daemon.
---@type string?
local counts
local following = false

---@param new string?
local function change(new)
  counts = new
  vim.api.nvim_exec_autocmds("User", { pattern = "PictlChanged", modeline = false })
  vim.cmd("redrawstatus!")
end

---@param retry_ms integer
local function subscribe(retry_ms)
  local connection = Connection.open()
  ---@param failure? pictl.Error
  local function load(failure)
    if failure then
      connection:close()
      return
    end
    connection:request("views.counts", { remote = true }, function(error, pieces)
      if error then
        return connection:close()
      end
      change(view.text(pieces))
    end)
  end
  connection.on_notification = function()
    load()
  end
  connection.on_close = function()
    if counts then
      retry_ms = MIN_RETRY_MS
      change(nil)
    end
    vim.defer_fn(function()
      subscribe(math.min(retry_ms * 2, MAX_RETRY_MS))
    end, retry_ms)
  end
  connection:request("instances.subscribe", { remote = true }, load)
end

---The first call starts following them.
---@return string?
function M.get()
  if not following then
    following = true
    subscribe(MIN_RETRY_MS)
  end
  return counts
end

return M
