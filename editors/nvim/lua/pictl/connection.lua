-- One JSON-RPC connection to the daemon. Nothing here waits.

---@class pictl.Error
---@field message string
---@field data? { kind: string }

---@alias pictl.Callback fun(error: pictl.Error?, result: any)

---@class pictl.Connection
---@field private pipe uv.uv_pipe_t
---@field private pending table<integer, pictl.Callback>
---@field private last_id integer
---@field private unfinished string
---@field private closed boolean
---@field on_notification fun(method: string, params: any)
---@field on_close fun(cause: string)
local Connection = {}
Connection.__index = Connection

---@return string
function Connection.socket_path()
  local home = vim.env.PICTL_HOME
  return vim.fs.joinpath(vim.fs.normalize(home and home ~= "" and home or "~/.pi/pictl", { expand_env = false }), "pid.sock")
end

---Requests may be made at once. If nobody listens, they fail.
---@return pictl.Connection
function Connection.open()
  local self = setmetatable({
    pipe = assert(vim.uv.new_pipe()),
    pending = {},
    last_id = 0,
    unfinished = "",
    closed = false,
    on_notification = function() end,
    on_close = function() end,
  }, Connection)
  self:connect()
  return self
end

---@param method string
---@param params table
---@param callback pictl.Callback
function Connection:request(method, params, callback)
  self.last_id = self.last_id + 1
  self.pending[self.last_id] = callback
  self.pipe:write(vim.json.encode({ jsonrpc = "2.0", id = self.last_id, method = method, params = params }) .. "\n")
end

---@param cause? string
function Connection:close(cause)
  if self.closed then
    return
  end
  self.closed = true
  self.pipe:close()
  cause = cause or "the connection to the pictl daemon closed"
  for _, callback in pairs(self.pending) do
    callback({ message = cause })
  end
  self.on_close(cause)
end

---@package
function Connection:connect()
  local path = Connection.socket_path()
  local on_read = vim.schedule_wrap(function(_, chunk)
    if chunk then
      self:receive(chunk)
    else
      self:close()
    end
  end)
  self.pipe:connect(path, function(failure)
    if failure then
      vim.schedule(function()
        self:close(("no pictl daemon at %s (%s); run: pictl daemon start"):format(path, failure))
      end)
    else
      self.pipe:read_start(on_read)
    end
  end)
end

---@private
---@param chunk string
function Connection:receive(chunk)
  local lines = vim.split(self.unfinished .. chunk, "\n", { plain = true })
  self.unfinished = table.remove(lines)
  for _, line in ipairs(lines) do
    local message = vim.json.decode(line, { luanil = { object = true } })
    local callback = self.pending[message.id]
    if self.closed then
      return
    elseif callback then
      self.pending[message.id] = nil
      callback(message.error, message.result)
    elseif message.method then
      self.on_notification(message.method, message.params)
    end
  end
end

---One request on a connection of its own.
---@param method string
---@param params table
---@param callback pictl.Callback
function Connection.request_once(method, params, callback)
  local connection = Connection.open()
  connection:request(method, params, function(error, result)
    connection:close()
    callback(error, result)
  end)
end

return Connection
