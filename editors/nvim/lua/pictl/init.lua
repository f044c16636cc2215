-- pictl in Neovim: see which Pi needs you, go there, and send it what you are looking at.

local ask = require("pictl.ask")
local view = require("pictl.view")

local M = {}

---The plugin has no options, and works without this. Plugin managers call it.
function M.setup() end

---@param target string
local function jump(target)
  local socket = (vim.env.TMUX or ""):match("^(.*),%d+,%-?%d+$")
  ask.request("instances.jump", { target = target, from_pane = vim.env.TMUX_PANE, from_socket = socket })
end

---Picks a live Pi, most urgent first, and moves this tmux client to it.
function M.pick()
  ask.choose("jump", "Jump to Pi", function(row)
    jump(row.id)
  end)
end

---@param row pictl.Instance
local function show_question(row)
  ask.request("instances.question", { target = row.id, width = vim.o.columns }, function(question)
    if not question then
      view.notify("that question is no longer open")
    elseif question.kind == "in_pane" then
      view.notify("answer in its pane")
      jump(row.id)
    else
      require("pictl.answer").show(row.id, question)
    end
  end)
end

---Picks one of the Pis that ask something, and shows its question to be answered.
function M.answer()
  ask.request("instances.list", { remote = true }, function(list)
    local asking = vim.tbl_filter(function(row)
      return row.attention == "dialog"
    end, list.instances)
    if #asking == 0 then
      return view.notify("no Pi is asking anything")
    end
    ask.select_row(asking, "Answer Pi", show_question)
  end)
end

---Sends a range of the buffer, with its file and line numbers, to a Pi that is then picked.
---@param command pictl.RangeCommand
function M.send(command)
  local lines, first, last = require("pictl.selection").of(command)
  local code = table.concat(lines, "\n")
  local fence = "```"
  while code:find(fence, 1, true) do
    fence = fence .. "`"
  end
  local source = ("%s:%d-%d"):format(vim.api.nvim_buf_get_name(0), first, last)
  local text = vim.trim(table.concat({ command.args, "", source, fence .. vim.bo.filetype, code, fence }, "\n"))
  ask.choose("send", "Send to Pi", function(row)
    ask.request("instances.send", { target = row.id, text = text }, function(receipt)
      if receipt.delivery == "unconfirmed" or receipt.delivery == "withdrawn" then
        return view.notify("it has not started on that (" .. receipt.delivery .. "); look at its pane", vim.log.levels.ERROR)
      end
      view.notify(receipt.delivery == "answered" and "delivered" or receipt.delivery)
    end)
  end)
end

---Counts such as `?1 ▸3`; empty when all is quiet, and `pictl off` without a daemon. It does no I/O.
---@return string
function M.statusline()
  local rows = require("pictl.live_list").rows()
  return rows and view.badges(vim.tbl_values(rows)) or "pictl off"
end

return M
