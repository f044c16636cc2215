-- Runs any action that a row offers: asks for its lines, calls, and asks again until it is done.

local Connection = require("pictl.connection")
local view = require("pictl.view")

---@class pictl.Ask
---@field name string
---@field text string
---@field label string
---@field hint string
---@field warning string[]
---@field is_field? boolean
---@field has_cursor? boolean

---@class pictl.Offer
---@field action string
---@field label string
---@field by "daemon"|"pictl"|"front_end"
---@field refusal? string
---@field progress? string
---@field answers table<string, string>
---@field asks pictl.Ask[]

---@class pictl.Request
---@field action string
---@field id? string
---@field answers table<string, string>

local M = {}

---One line is a notice. Several, such as the end of a failed check's output, get a window too.
---@param lines string[]
---@param level? integer
local function tell(lines, level)
  local notice = lines[1]
  if #lines > 1 then
    view.show_lines(lines)
    notice = vim.fn.strcharpart(notice, 0, vim.v.echospace - #"pictl: ")
  end
  -- After a prompt, or in over one line, a message waits for Enter and holds up all that follows.
  vim.cmd.redraw()
  view.notify(notice, level)
end

---@param error pictl.Error
local function tell_failure(error)
  tell(vim.split(error.message, "\n"), vim.log.levels.ERROR)
end

---A question may come minutes after its action began, and must not take keys that were meant for a buffer.
---@param ask_it fun()
local function when_not_typing(ask_it)
  if not vim.fn.mode():find("[iR]") then
    ask_it()
    return
  end
  view.notify("an action has a question, which it will ask in Normal mode")
  vim.api.nvim_create_autocmd("ModeChanged", { pattern = { "*:n" }, once = true, callback = vim.schedule_wrap(ask_it) })
end

---`pictl act` has Neovim's environment, and goes on if Neovim is closed.
---@param request pictl.Request
---@param on_step fun(step: table)
local function run_by_pictl(request, on_step)
  if not view.has_pictl() then
    return
  end
  local on_exit = vim.schedule_wrap(function(ended)
    local is_json, answer = pcall(vim.json.decode, ended.stdout, { luanil = { object = true } })
    if is_json and answer.result then
      return on_step(answer.result)
    end
    tell_failure(is_json and answer.error or { message = "`pictl act` gave no answer; run: pictl doctor" })
  end)
  vim.system({ "pictl", "act" }, { stdin = vim.json.encode(request), stderr = false, detach = true }, on_exit)
end

---Asks for each line in turn, then calls, and goes on with what the call asks.
---@param offer { by: string, progress: string? }
---@param request pictl.Request
---@param asks pictl.Ask[]
function M.proceed(offer, request, asks)
  local line = asks[1]
  -- There is no form here, so a field keeps its default, unless the action is about that field.
  if line and line.is_field and not line.has_cursor then
    request.answers[line.name] = line.text
    M.proceed(offer, request, vim.list_slice(asks, 2))
    return
  elseif line then
    local warning = #line.warning > 0 and view.open_buffer() or nil
    if warning then
      view.draw(warning, line.warning)
      vim.cmd("normal! G")
      vim.cmd.redraw()
    end
    -- One line cannot hold a block of text, so that is only confirmed.
    local is_block = line.text:find("\n") ~= nil
    local prompt = ("%s (%s): "):format(line.label, is_block and "Enter goes ahead" or line.hint)
    vim.ui.input({ prompt = prompt, default = is_block and "" or line.text }, function(text)
      view.close_buffer(warning)
      if text == "" or (text and not is_block) then
        request.answers[line.name] = is_block and line.text or text
        M.proceed(offer, request, vim.list_slice(asks, 2))
      end
    end)
    return
  end
  local function on_step(step)
    if step.step == "ask" then
      when_not_typing(function()
        M.proceed(offer, { action = request.action, id = request.id, answers = step.answers }, step.asks)
      end)
    elseif step.message then
      tell(vim.list_extend({ step.message }, step.details))
    end
  end
  if offer.by == "pictl" then
    if offer.progress then
      tell({ offer.progress })
    end
    run_by_pictl(request, on_step)
    return
  end
  Connection.request_once("actions.run", request, function(error, step)
    if error then
      return tell_failure(error)
    end
    on_step(step)
  end)
end

---@param offer pictl.Offer
---@param id? string The live row that it is for. A task's offer needs none.
---@param given? table<string, string?> The answers that the command has given already.
function M.run(offer, id, given)
  local answers = vim.tbl_extend("force", vim.empty_dict(), offer.answers, given or {})
  local asks = vim.tbl_filter(function(line)
    return answers[line.name] == nil
  end, offer.asks)
  M.proceed(offer, { action = offer.action, id = id, answers = answers }, asks)
end

return M
