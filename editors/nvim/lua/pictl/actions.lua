-- Runs any action that a row offers: asks for its lines, calls, and asks again until it is done.

local ask = require("pictl.ask")
local view = require("pictl.view")

---@class pictl.Ask
---@field name string
---@field text string
---@field label string
---@field hint string
---@field warning string[]

---@class pictl.Offer
---@field action string
---@field label string
---@field by "daemon"|"pictl"|"front_end"
---@field refusal? string
---@field answers table<string, string>
---@field asks pictl.Ask[]

---@class pictl.Request
---@field action string
---@field id? string
---@field answers table<string, string>

local M = {}

---`pictl act` has Neovim's environment, and goes on if Neovim is closed.
---@param request pictl.Request
---@param on_step fun(step: table)
local function run_by_pictl(request, on_step)
  if vim.fn.executable("pictl") == 0 then
    view.notify("`pictl` is not on Neovim's PATH; add its folder", vim.log.levels.ERROR)
    return
  end
  local on_exit = vim.schedule_wrap(function(ended)
    local is_json, answer = pcall(vim.json.decode, ended.stdout, { luanil = { object = true } })
    if is_json and answer.result then
      return on_step(answer.result)
    end
    view.notify(is_json and answer.error.message or "`pictl act` gave no answer; run: pictl doctor", vim.log.levels.ERROR)
  end)
  vim.system({ "pictl", "act" }, { stdin = vim.json.encode(request), stderr = false, detach = true }, on_exit)
end

---Asks for each line in turn, then calls, and goes on with what the call asks.
---@param by string
---@param request pictl.Request
---@param asks pictl.Ask[]
function M.proceed(by, request, asks)
  local line = asks[1]
  if line then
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
        M.proceed(by, request, vim.list_slice(asks, 2))
      end
    end)
    return
  end
  local function on_step(step)
    if step.step == "ask" then
      M.proceed(by, { action = request.action, id = request.id, answers = step.answers }, step.asks)
    elseif step.message then
      view.notify(step.message)
      for _, detail in ipairs(step.details) do
        view.notify(detail, vim.log.levels.WARN)
      end
    end
  end
  if by == "pictl" then
    run_by_pictl(request, on_step)
  else
    ask.request("actions.run", request, on_step)
  end
end

---@param offer pictl.Offer
---@param row pictl.Row
---@param given? table<string, string?> The answers that the command has given already.
function M.run(offer, row, given)
  local answers = vim.tbl_extend("force", vim.empty_dict(), offer.answers, given or {})
  local asks = vim.tbl_filter(function(line)
    return answers[line.name] == nil
  end, offer.asks)
  M.proceed(offer.by, { action = offer.action, id = row.instance.id, answers = answers }, asks)
end

return M
