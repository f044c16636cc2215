-- The text that a command is about.

---@class pictl.RangeCommand
---@field line1 integer
---@field line2 integer
---@field args string
---@field range? integer How many line numbers were given.
---@field typed? string The command line, if the command came from one.

---@class pictl.Quote
---@field path string
---@field first? integer
---@field last? integer
---@field note? string
---@field filetype string
---@field lines string[]

local M = {}

---Claude Code takes no prompt that begins with a slash, as a path does.
local WITHOUT_WORDS = "Look at this:"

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
local function selected(command)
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

---@param quote pictl.Quote
---@return string
local function written(quote)
  local numbers = quote.first and (":%d-%d"):format(quote.first, quote.last) or ""
  local source = quote.path .. numbers .. (quote.note and (" (%s)"):format(quote.note) or "")
  if #quote.lines == 0 then
    return source
  end
  local code, fence = table.concat(quote.lines, "\n"), "```"
  while code:find(fence, 1, true) do
    fence = fence .. "`"
  end
  return table.concat({ source, fence .. quote.filetype, code, fence }, "\n")
end

---The command's words, and then its text with the file and the line numbers. A diff gives those of the real files.
---@param command pictl.RangeCommand
---@return string
function M.prompt(command)
  local lines, first, last = selected(command)
  local path = vim.api.nvim_buf_get_name(0)
  local quotes = require("pictl.diff").quotes(first, last)
    or { { path = path, first = first, last = last, filetype = vim.bo.filetype, lines = lines } }
  local words = command.args ~= "" and command.args or WITHOUT_WORDS
  return words .. "\n\n" .. table.concat(vim.tbl_map(written, quotes), "\n\n")
end

return M
