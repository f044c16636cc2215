-- Keeps a key that was meant for one thing on the screen from acting on the next.

---@class pictl.Timing
---@field ignore_keys_ms integer
---@field typing_pause_ms integer

---@class pictl.Guard
---@field private timing pictl.Timing
---@field private up_until number
---@field private on_down? fun()
local Guard = {}
Guard.__index = Guard

---@return number
local function now()
  return vim.uv.hrtime() / 1e6
end

---@param timing pictl.Timing
---@return pictl.Guard
function Guard.new(timing)
  return setmetatable({ timing = timing, up_until = 0 }, Guard)
end

---Ignores keys for a moment, and then calls `on_down`.
---@param on_down fun()
function Guard:raise(on_down)
  self.up_until = now() + self.timing.ignore_keys_ms
  self.on_down = on_down
  self:lower_when_due()
end

---Whether the key that has just come is ignored. Someone who types on has not seen the change, so that keeps it up.
---@return boolean
function Guard:swallows_key()
  self.up_until = math.max(self.up_until, now() + self.timing.typing_pause_ms)
  return self.on_down ~= nil
end

---@private
function Guard:lower_when_due()
  local on_down, left = self.on_down, self.up_until - now()
  if on_down and left > 0 then
    vim.defer_fn(function()
      self:lower_when_due()
    end, math.ceil(left))
  elseif on_down then
    self.on_down = nil
    on_down()
  end
end

return Guard
