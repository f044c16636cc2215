-- How the daemon's cells, and notices, are put on the screen.

---@class pictl.Piece
---@field text string

---@class pictl.Row
---@field instance { id: string, parent: string?, work: { id: string }? }
---@field cells table<"mark"|"task"|"detail"|"changes"|"work"|"cost", pictl.Piece[]>
---@field actions pictl.Offer[]

local M = {}

local lines_buffer ---@type integer?

---@param code integer
---@return boolean
local function is_line_break_or_tab(code)
  return (code >= 0x09 and code <= 0x0d) or code == 0x85 or code == 0x2028 or code == 0x2029
end

---Control characters, and those that change the direction of text.
---@param code integer
---@return boolean
local function is_unprintable(code)
  local is_control = code < 0x20 or (code >= 0x7f and code <= 0x9f)
  return is_control or (code >= 0x202a and code <= 0x202e) or (code >= 0x2066 and code <= 0x2069)
end

---One line that is only printed: no escape sequence, line break or change of direction.
---@param text string
---@return string
function M.sanitize(text)
  local sanitized = text:gsub("[%z\1-\127\194-\244][\128-\191]*", function(character)
    local code = #character == 1 and character:byte() or vim.fn.char2nr(character)
    if is_line_break_or_tab(code) then
      return " "
    end
    return is_unprintable(code) and "�" or character
  end)
  return sanitized
end

---@param text string
---@param level? integer
function M.notify(text, level)
  vim.notify("pictl: " .. M.sanitize(text), level)
end

---@param pieces pictl.Piece[]
---@return string
function M.text(pieces)
  return vim.iter(pieces):fold("", function(text, piece)
    return text .. piece.text
  end)
end

---A row as one line of a picker.
---@param row pictl.Row
---@return string
function M.describe(row)
  local cells = row.cells
  local texts = vim.tbl_map(M.text, { cells.mark, cells.task, cells.detail, cells.changes, cells.work, cells.cost })
  return vim.trim(table.concat(texts, "  "))
end

---Opens a scratch buffer in a new window at the bottom.
---@return integer
function M.open_buffer()
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.cmd("botright sbuffer " .. buffer)
  vim.wo.wrap = true
  return buffer
end

---Replaces the buffer's lines, and makes its window as tall as they are.
---@param buffer integer
---@param lines string[]
function M.draw(buffer, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.tbl_map(M.sanitize, lines))
  vim.bo[buffer].modifiable = false
  local window = vim.fn.bufwinid(buffer)
  if window ~= -1 then
    vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
  end
end

---@param buffer integer?
function M.close_buffer(buffer)
  if buffer and vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_delete(buffer, { force = true })
  end
end

---Shows lines in a window of at most half the screen, which `q` or the next one closes.
---It takes the cursor from nobody who is typing.
---@param lines string[]
function M.show_lines(lines)
  M.close_buffer(lines_buffer)
  local buffer = vim.api.nvim_create_buf(false, true)
  lines_buffer = buffer
  vim.bo[buffer].bufhidden = "wipe"
  local window = vim.api.nvim_open_win(buffer, vim.fn.mode() == "n", { split = "below", win = -1 })
  vim.wo[window].wrap = true
  M.draw(buffer, lines)
  vim.api.nvim_win_set_height(window, math.min(vim.api.nvim_win_get_height(window), math.floor(vim.o.lines / 2)))
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer })
end

---Says so if `pictl` cannot be run.
---@return boolean
function M.has_pictl()
  local is_found = vim.fn.executable("pictl") == 1
  if not is_found then
    M.notify("`pictl` is not on Neovim's PATH; add its folder", vim.log.levels.ERROR)
  end
  return is_found
end

---Runs one of pictl's screens in a terminal, in a new tab page. That stays only if there is an error to read.
---@param arguments string[]
function M.run_in_tab(arguments)
  if not M.has_pictl() then
    return
  end
  vim.cmd.tabnew()
  local buffer = vim.api.nvim_get_current_buf()
  local function on_exit(_, code)
    M.close_buffer(code == 0 and buffer or nil)
  end
  ---@diagnostic disable-next-line: deprecated Neovim 0.10 has no other way.
  vim.fn.termopen(vim.list_extend({ "pictl" }, arguments), { on_exit = on_exit })
  vim.cmd.startinsert()
end

return M
