-- How rows and notices are shown. It follows the examples that the client is tested with.

local M = {}

---Each badge with its sign, most urgent first.
local BADGES = { { "dialog", "?" }, { "error", "✗" }, { "result", "●" }, { "running", "▸" } }
local STATE_WORDS = { waiting = "idle", running = "working", finished = "done", error = "failed", stopped = "stopped" }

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

---@param row pictl.Instance
---@return string?
local function badge_of(row)
  if row.attention == "dialog" or row.attention == "error" then
    return row.attention
  elseif row.attention then
    -- An attention from a newer release counts as a result too.
    return "result"
  end
  local is_working = row.status == "running" or (row.children and row.children.running > 0)
  return is_working and "running" or nil
end

---@param row pictl.Instance
---@return string
local function state_of(row)
  if row.attention == "dialog" then
    return "asks a question"
  end
  -- A restored Pi has had no run, but keeps its mark.
  if row.status == "waiting" and row.unread then
    return "its last result is unread"
  end
  return STATE_WORDS[row.status] or "unknown"
end

---A row as one line of a picker.
---@param row pictl.Instance
---@return string
function M.describe(row)
  local badge = vim.iter(BADGES):find(function(candidate)
    return candidate[1] == badge_of(row)
  end)
  local repository = (row.host and row.host .. ":" or "") .. (row.repo or row.project or "")
  local agent = row.agent ~= "pi" and row.agent or ""
  local detail = row.detail or state_of(row)
  local cells = { badge and badge[2] or "·", repository, row.name or row.branch or "", agent, detail }
  local filled = vim.tbl_filter(function(cell)
    return cell ~= ""
  end, cells)
  return M.sanitize(table.concat(filled, "  "))
end

---Counts such as `?1 ▸3`. It is empty when all is quiet.
---@param rows pictl.Instance[]
---@return string
function M.badges(rows)
  local parts = {}
  for _, badge in ipairs(BADGES) do
    local name, sign = unpack(badge)
    local with_badge = vim.tbl_filter(function(row)
      return badge_of(row) == name
    end, rows)
    if #with_badge > 0 then
      table.insert(parts, sign .. #with_badge)
    end
  end
  return table.concat(parts, " ")
end

return M
