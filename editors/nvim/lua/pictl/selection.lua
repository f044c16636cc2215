-- The text that a command is about.

---@class pictl.RangeCommand
---@field line1 integer
---@field line2 integer
---@field args string
---@field range? integer How many line numbers were given.
---@field typed? string The command line, if the command came from one.

local M = {}

---The marks outlive a selection, so lines that match them are not enough.
---@param command pictl.RangeCommand
---@return boolean
local function is_about_marks(command)
  local has_their_lines = vim.fn.line("'<") == command.line1 and vim.fn.line("'>") == command.line2
  local has_typed_range = command.typed and command.typed:find("^[%s:]*[%d%%.$+-]")
  return has_their_lines and command.range ~= 0 and not has_typed_range
end

---The selected text if the command was given a selection, and else the whole lines of its range.
---@param command pictl.RangeCommand
---@return string[] lines
---@return integer first
---@return integer last
function M.of(command)
  local mode = vim.fn.mode()
  -- A <Cmd> mapping stays in Visual mode, and has not set the marks yet.
  if command.range == 0 and mode:find("^[vV\22]") then
    local from, to = vim.fn.getpos("v"), vim.fn.getpos(".")
    return vim.fn.getregion(from, to, { type = mode }), math.min(from[2], to[2]), math.max(from[2], to[2])
  end
  local first, last = command.line1, command.line2
  if is_about_marks(command) then
    return vim.fn.getregion(vim.fn.getpos("'<"), vim.fn.getpos("'>"), { type = vim.fn.visualmode() }), first, last
  end
  return vim.api.nvim_buf_get_lines(0, first - 1, last, false), first, last
end

return M
