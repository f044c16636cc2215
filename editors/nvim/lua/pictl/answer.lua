-- Shows an agent's question whole, in a window of its own, and answers it.

local Connection = require("pictl.connection")
local Guard = require("pictl.guard")
local view = require("pictl.view")

---@class pictl.Question
---@field id string
---@field asked_by? string
---@field kind? "confirm"|"select"|"several"|"input"|"editor"|"custom"|"in_pane"
---@field text string
---@field options string[]
---@field commands? string[]
---@field prefill? string
---@field always? string
---@field takes_text? boolean
---@field next_part? string

local M = {}

---Neovim's names for the keys that a custom dialog gets, other than characters.
local NAMED_KEYS = {
  ["<CR>"] = "enter",
  ["<Tab>"] = "tab",
  ["<S-Tab>"] = "shift+tab",
  ["<BS>"] = "backspace",
  ["<Up>"] = "up",
  ["<Down>"] = "down",
  ["<Left>"] = "left",
  ["<Right>"] = "right",
  ["<C-x>"] = "escape",
}
local HINTS = {
  custom = "Your keys go to the dialog. <C-x> sends it Esc, and <Esc> closes this.",
  options = "Go to an option, as by its number, and press <CR>. <C-x> cancels it, and <Esc> closes this.",
  several = "Mark options with x, and press <CR>. <C-x> cancels it, and <Esc> closes this.",
  text = "Press <CR> to write the answer. <C-x> cancels it, and <Esc> closes this.",
}
local MAX_NUMBER_KEY = 9

---@param question pictl.Question
---@return "custom"|"several"|"options"|"text"
local function way_to_answer(question)
  if question.kind == "custom" then
    return "custom"
  elseif question.kind == "several" then
    return "several"
  end
  return #question.options > 0 and "options" or "text"
end

---The options, and after them the line for allowing always or for a person's own words. No question has both.
---@param question pictl.Question
---@return string[]
local function choices_of(question)
  local last = question.always and "Always: " .. question.always or question.takes_text and "Your own answer…" or nil
  return vim.list_extend(vim.deepcopy(question.options), { last })
end

---Returns the line of the first option.
---@param buffer integer
---@param question pictl.Question
---@param hint string
---@param marked? table<integer, boolean>
---@return integer
local function draw(buffer, question, hint, marked)
  local context = vim.list_extend({ question.asked_by }, question.commands or {})
  local text = table.concat(vim.list_extend(context, { question.text }), "\n")
  local lines = vim.split(text, "\n", { plain = true })
  local first_option = #lines + 1
  for number, option in ipairs(choices_of(question)) do
    table.insert(lines, ("%s %d. %s"):format(marked and marked[number] and "x" or " ", number, option))
  end
  view.draw(buffer, vim.list_extend(lines, { "", hint }))
  return first_option
end

---An editor dialog's text may have many lines, so it gets a buffer, and `:write` sends it.
---@param question pictl.Question
---@param on_text fun(text: string)
local function write_answer(question, on_text)
  if question.kind ~= "editor" then
    vim.ui.input({ prompt = "Answer: " }, function(text)
      if text then
        on_text(text)
      end
    end)
    return
  end
  local buffer = view.open_buffer()
  vim.bo[buffer].buftype = "acwrite"
  vim.api.nvim_buf_set_name(buffer, "pictl://answer/" .. question.id)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(question.prefill or "", "\n", { plain = true }))
  vim.api.nvim_create_autocmd("BufWriteCmd", {
    buffer = buffer,
    callback = function()
      vim.bo[buffer].modified = false
      on_text(table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n"))
    end,
  })
  view.notify("write the buffer to send it")
end

---@param target string
---@param question pictl.Question
---@param timing pictl.Timing
function M.show(target, question, timing)
  local buffer = view.open_buffer()
  local hint = HINTS[way_to_answer(question)]
  -- The keys are named only once they work, since one that was meant for the picker must not answer.
  local first_option = draw(buffer, question, "")
  local guard = Guard.new(timing)
  guard:raise(function()
    if vim.api.nvim_buf_is_valid(buffer) then
      draw(buffer, question, hint)
    end
  end)
  -- One connection keeps the keys in their order.
  local connection = Connection.open()
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = function()
      connection:close()
    end,
  })

  local function close()
    view.close_buffer(buffer)
  end
  ---@param error? pictl.Error
  ---@param done? string
  local function finish(error, done)
    view.notify(error and error.message or done or "answered", error and vim.log.levels.ERROR)
    if question.kind == "custom" then
      -- The rest of a word may be on its way, and would run as commands in the user's own buffer.
      view.draw(buffer, { "That question has closed." })
      guard:raise(close)
    else
      close()
    end
  end
  local has_closed = false
  ---@param key string
  local function press(key)
    local params = { target = target, question = question.id, keys = { key }, width = vim.api.nvim_win_get_width(0) }
    params.sender = ("nvim %d %d"):format(vim.fn.getpid(), buffer)
    connection:request("instances.press", params, function(error, still_open)
      if has_closed or not vim.api.nvim_buf_is_valid(buffer) then
        return
      elseif still_open then
        draw(buffer, still_open, hint)
      else
        has_closed = true
        finish(error)
      end
    end)
  end
  ---@param key string
  ---@param action function
  local function map(key, action)
    local function unless_late()
      if not guard:swallows_key() then
        action()
      end
    end
    vim.keymap.set("n", key, unless_late, { buffer = buffer, nowait = true })
  end
  ---@param reply? string
  local function answer(reply)
    -- It has a connection of its own, because an editor's buffer may outlive the question's window.
    Connection.request_once("instances.answer", { target = target, question = question.id, reply = reply }, function(error)
      if error or reply == nil or not question.next_part then
        return finish(error, reply == nil and "cancelled" or nil)
      end
      -- This window stays until then, so that no key reaches the user's own buffer.
      Connection.request_once("instances.question", { target = target }, function(failure, open)
        if not open or open.id ~= question.next_part then
          return finish(failure, "that question is no longer open")
        end
        close()
        M.show(target, open, timing)
      end)
    end)
  end

  vim.keymap.set("n", "<Esc>", close, { buffer = buffer, nowait = true })
  if question.kind == "custom" then
    local keys = vim.deepcopy(NAMED_KEYS)
    for code = (" "):byte(), ("~"):byte() do
      keys[("<Char-%d>"):format(code)] = string.char(code)
    end
    for key, name in pairs(keys) do
      map(key, function()
        if vim.fn.line("w$") < vim.fn.line("$") and name ~= "escape" then
          vim.cmd("normal! " .. vim.keycode("<C-d>"))
          return view.notify("there is more to read first; then press that key again")
        end
        press(name)
      end)
    end
    return
  end
  map("<C-x>", function()
    answer(nil)
  end)
  local choices, marked = choices_of(question), {}
  ---@return integer?
  local function under_cursor()
    local number = vim.fn.line(".") - first_option + 1
    return choices[number] and number or nil
  end
  if question.kind == "several" then
    map("x", function()
      local number = under_cursor()
      if number then
        marked[number] = not marked[number] or nil
        draw(buffer, question, hint, marked)
      end
    end)
  end
  map("<CR>", function()
    local chosen = next(marked) and marked or { [under_cursor() or 0] = true }
    local lines = {}
    for number, option in ipairs(question.options) do
      lines[#lines + 1] = chosen[number] and option or nil
    end
    local has_last = chosen[#question.options + 1]
    if has_last and question.always then
      answer("Always")
    elseif has_last or #question.options == 0 then
      write_answer(question, function(text)
        answer(table.concat(vim.list_extend(lines, { text }), "\n"))
      end)
    elseif #lines > 0 then
      answer(table.concat(lines, "\n"))
    end
  end)
  for number = 1, math.min(#choices, MAX_NUMBER_KEY) do
    -- A digit does not answer, because it may be the count of a motion such as `10j`.
    map(tostring(number), function()
      vim.fn.cursor(first_option + number - 1, 1)
    end)
  end
end

return M
