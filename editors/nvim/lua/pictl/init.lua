-- pictl in Neovim: see which Pi needs you, go there, and send it what you are looking at.

local Connection = require("pictl.connection")

local M = {}

local SIGNS = { { "dialog", "?" }, { "error", "✗" }, { "result", "●" }, { "running", "▸" } }

---@param text string
---@param level? integer
local function say(text, level)
  vim.notify("pictl: " .. text, level)
end

---@param row pictl.Instance
---@return string
local function describe(row)
  local status = row.status .. (row.reason and "/" .. row.reason or "")
  local place = row.tmux and ("%s:%d"):format(row.tmux.session, row.tmux.window_index)
  local words = { ("%-18s"):format(status), row.host or "", row.project or "", row.name or "", place or "" }
  local said = vim.tbl_filter(function(word)
    return word ~= ""
  end, words)
  return (table.concat(said, "  "):gsub("%c", " "))
end

---Asks the daemon, and shows a failure.
---@param method string
---@param params table
---@param on_result? fun(result: any)
local function ask(method, params, on_result)
  Connection.ask(method, params, function(error, result)
    if error then
      say(error.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result)
    end
  end)
end

---@param prompt string
---@param on_choice fun(row: pictl.Instance)
local function choose(prompt, on_choice)
  ask("instances.list", { remote = true }, function(list)
    if #list.instances == 0 then
      return say("no Pi is running")
    end
    vim.ui.select(list.instances, { prompt = prompt, format_item = describe, kind = "pictl" }, function(row)
      if row then
        on_choice(row)
      end
    end)
  end)
end

---Picks a live Pi, most urgent first, and moves this tmux client to it.
function M.pick()
  choose("Jump to Pi", function(row)
    local socket = (vim.env.TMUX or ""):match("^(.*),%d+,%-?%d+$")
    ask("instances.jump", { target = row.id, from_pane = vim.env.TMUX_PANE, from_socket = socket })
  end)
end

---The lines of a range; only the selected part of them if it is the last visual selection.
---@param first integer
---@param last integer
---@return string[]
local function selected(first, last)
  local from, to = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  if from[2] == first and to[2] == last then
    return vim.fn.getregion(from, to, { type = vim.fn.visualmode() })
  end
  return vim.api.nvim_buf_get_lines(0, first - 1, last, false)
end

---Sends a range of the buffer, with its file and line numbers, to a Pi that is then picked.
---@param command { line1: integer, line2: integer, args: string }
function M.send(command)
  local code = table.concat(selected(command.line1, command.line2), "\n")
  local fence = "```"
  while code:find(fence, 1, true) do
    fence = fence .. "`"
  end
  local source = ("%s:%d-%d"):format(vim.api.nvim_buf_get_name(0), command.line1, command.line2)
  local text = vim.trim(table.concat({ command.args, "", source, fence .. vim.bo.filetype, code, fence }, "\n"))
  choose("Send to Pi", function(row)
    ask("instances.send", { target = row.id, text = text }, function(receipt)
      say(receipt.delivery == "answered" and "delivered" or receipt.delivery)
    end)
  end)
end

---Counts such as `?1 ▸3`; empty when all is quiet, and `pictl off` without a daemon. It does no I/O.
---@return string
function M.statusline()
  local rows = require("pictl.roster").rows()
  if not rows then
    return "pictl off"
  end
  ---@type table<string, integer>
  local counts = {}
  for _, row in pairs(rows) do
    local kind = row.attention or (row.status == "running" and "running") or "quiet"
    counts[kind] = (counts[kind] or 0) + 1
  end
  local parts = {}
  for _, sign in ipairs(SIGNS) do
    parts[#parts + 1] = counts[sign[1]] and sign[2] .. counts[sign[1]]
  end
  return table.concat(parts, " ")
end

return M
