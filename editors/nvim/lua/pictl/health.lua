local Connection = require("pictl.connection")

local PROTOCOL = 1
local TIMEOUT_MS = 3000

local M = {}

---`:checkhealth` has to have its answers before it returns.
---@param method string
---@return pictl.Error?, any
local function await(method)
  ---@type pictl.Error?, any
  local error, result = { message = "the daemon does not answer; run: pictl doctor" }, nil
  local answered = false
  Connection.request_once(method, {}, function(...)
    answered, error, result = true, ...
  end)
  vim.wait(TIMEOUT_MS, function()
    return answered
  end)
  return error, result
end

function M.check()
  vim.health.start("pictl")
  local error, hello = await("hello")
  if error then
    return vim.health.error(error.message)
  elseif hello.protocol ~= PROTOCOL then
    return vim.health.error(("the daemon speaks protocol %d; upgrade this plugin"):format(hello.protocol))
  end
  vim.health.ok(("the daemon is running (version %s)"):format(hello.version))

  local _, list = await("instances.list")
  for _, problem in ipairs(list and list.problems or {}) do
    vim.health.warn(problem.message)
  end
  if not vim.env.TMUX then
    vim.health.warn("Neovim is not in tmux, so a jump has no client to move")
  end
end

return M
