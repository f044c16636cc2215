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
---@field private watch uv.uv_timer_t
---@field private silent_ticks integer
---@field on_notification fun(method: string, params: any)
---@field on_close fun(cause: string)
local Connection = {}
Connection.__index = Connection

---While an answer is awaited, the daemon is asked for `hello` after one tick of silence, and given up after five.
local TICK_MS = 500
local MAX_SILENT_TICKS = 5
local NOT_ANSWERING = "the pictl daemon is not answering; it may be suspended"
local CHANGES = { "actions.run", "instances.answer", "instances.jump", "instances.press" }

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
    watch = assert(vim.uv.new_timer()),
    silent_ticks = 0,
    on_notification = function() end,
    on_close = function() end,
  }, Connection)
  self:connect()
  return self
end

---A change is sent only to a daemon that answers, because a suspended one would make it whenever it goes on.
---@param method string
---@param params table
---@param callback pictl.Callback
function Connection:request(method, params, callback)
  if not vim.tbl_contains(CHANGES, method) then
    self:send(method, params, callback)
    return
  end
  self:send("hello", {}, function(failure)
    if failure then
      return callback({ message = "nothing was done: " .. failure.message })
    end
    self:send(method, params, function(error, result)
      -- The daemon's own errors have `data`, and say themselves what may still happen.
      if error and not error.data then
        error = { message = "it may have taken effect, or may still: " .. error.message }
      end
      callback(error, result)
    end)
  end)
end

---@private
---@param method string
---@param params table
---@param callback pictl.Callback
function Connection:send(method, params, callback)
  if self.closed then
    callback({ message = "the connection to the pictl daemon has closed" })
    return
  end
  self.last_id = self.last_id + 1
  self.pending[self.last_id] = callback
  self.pipe:write(vim.json.encode({ jsonrpc = "2.0", id = self.last_id, method = method, params = params }) .. "\n")
  if not self.watch:is_active() then
    self.silent_ticks = 0
    self.watch:start(TICK_MS, TICK_MS, function()
      self:tick()
    end)
  end
end

---It runs beside the reads, and not on the main loop, which a prompt may hold up.
---@private
function Connection:tick()
  self.silent_ticks = self.silent_ticks + 1
  if next(self.pending) == nil then
    self.watch:stop()
  elseif self.silent_ticks == 1 then
    self:send("hello", {}, function() end)
  elseif self.silent_ticks >= MAX_SILENT_TICKS then
    self.watch:stop()
    vim.schedule(function()
      self:close(NOT_ANSWERING)
    end)
  end
end

---@param cause? string
function Connection:close(cause)
  if self.closed then
    return
  end
  self.closed = true
  self.pipe:close()
  self.watch:close()
  cause = cause or "the connection to the pictl daemon closed"
  for _, callback in pairs(self.pending) do
    callback({ message = cause })
  end
  self.on_close(cause)
end

---@package
function Connection:connect()
  local path = Connection.socket_path()
  local on_read = vim.schedule_wrap(function(chunk)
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
      self.pipe:read_start(function(_, chunk)
        self.silent_ticks = 0
        on_read(chunk)
      end)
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
