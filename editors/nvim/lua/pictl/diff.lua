-- A diff in a tab page of its own, which knows its files and whose work it is.

local patch = require("pictl.patch")
local view = require("pictl.view")

---@class pictl.Diff
---@field text string
---@field folder string
---@field host? string
---@field notes? string[]
---@field truncated boolean

---@class pictl.Owner An agent or a task.
---@field id string
---@field name string
---@field has_files boolean False for a task that has no worktree.

---@class pictl.ShownDiff
---@field owner pictl.Owner
---@field folder string
---@field host? string

local M = {}

---@param buffer integer
---@return pictl.ShownDiff?
local function shown_in(buffer)
  return vim.b[buffer].pictl_diff
end

---@return pictl.Place[]
local function places()
  return patch.places(vim.api.nvim_buf_get_lines(0, 0, -1, false))
end

---The file may have been edited since the diff was made, so the nearest line with the same text is taken.
---@param place pictl.Place
---@return integer
local function line_of(place)
  local lines = vim.api.nvim_buf_get_lines(0, 0, -1, false)
  local wanted = place.text and place.text:match("^[+ ](.-)\r?$")
  for distance = 0, wanted and math.max(#lines, place.new) or -1 do
    for _, number in ipairs({ place.new + distance, place.new - distance }) do
      if lines[number] == wanted then
        return number
      end
    end
  end
  return math.min(place.new, #lines)
end

---@param shown pictl.ShownDiff
---@param file pictl.PatchFile
---@return string?
local function why_not_here(shown, file)
  if shown.host then
    return ("is on %s, not on this machine"):format(shown.host)
  elseif file.is_deleted then
    return "is deleted"
  elseif not shown.owner.has_files then
    return "is not checked out; `:PictlTasks resume` makes the task's worktree again"
  end
  return not vim.uv.fs_stat(vim.fs.joinpath(shown.folder, file.path)) and "is no longer there" or nil
end

---Opens the file under the cursor above the diff, in the window that the last one had.
---@param shown pictl.ShownDiff
local function open_file(shown)
  local place = places()[vim.fn.line(".")]
  local cause = why_not_here(shown, place.file)
  if cause then
    view.notify(("%s %s"):format(place.file.path, cause), vim.log.levels.WARN)
    return
  end
  local buffer = vim.fn.bufadd(vim.fs.joinpath(shown.folder, place.file.path))
  vim.bo[buffer].buflisted = true
  local window = vim.w.pictl_file_window
  if not window or vim.fn.win_gotoid(window) == 0 then
    local diff_window = vim.api.nvim_get_current_win()
    vim.cmd("aboveleft split")
    vim.w[diff_window].pictl_file_window = vim.api.nvim_get_current_win()
  end
  vim.cmd("hide buffer " .. buffer)
  -- The agent may have written it since it was loaded.
  vim.cmd.checktime(tostring(buffer))
  vim.api.nvim_win_set_cursor(0, { line_of(place), 0 })
  vim.cmd("normal! ^zvzz")
end

---Opens a diff in a new tab page, in place of an earlier one of that name.
---@param diff pictl.Diff
---@param owner pictl.Owner
function M.show(diff, owner)
  for _, note in ipairs(diff.notes or {}) do
    view.notify(note, vim.log.levels.WARN)
  end
  if diff.text == "" then
    view.notify("it has changed nothing")
    return
  end
  local name = "pictl://diff/" .. view.sanitize(owner.name)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(diff.text, "\n", { plain = true, trimempty = true }))
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  vim.cmd("tab sbuffer " .. buffer)
  view.close_buffer(vim.fn.bufexists(name) == 1 and vim.fn.bufadd(name) or nil)
  vim.api.nvim_buf_set_name(buffer, name)
  local shown = { owner = owner, folder = diff.folder, host = diff.host }
  vim.b[buffer].pictl_diff = shown
  vim.keymap.set("n", "<CR>", function()
    open_file(shown)
  end, { buffer = buffer, desc = "Open the file at this line" })
  vim.bo[buffer].filetype = "diff"
  if diff.truncated then
    view.notify("the diff is cut at 6 MiB", vim.log.levels.WARN)
  end
end

---Whose work the current buffer is: a diff, or a file of that checkout in the diff's tab page.
---@return pictl.Owner?
function M.owner()
  local path = vim.uv.fs_realpath(vim.api.nvim_buf_get_name(0)) or ""
  local function has_file(shown)
    return not shown.host and shown.owner.has_files and vim.startswith(path, shown.folder .. "/")
  end
  local shown = shown_in(0) or vim.iter(vim.fn.tabpagebuflist()):map(shown_in):find(has_file)
  return shown and shown.owner
end

---What these lines of the current buffer stand for, if that is a diff.
---@param first integer
---@param last integer
---@return pictl.Quote[]?
function M.quotes(first, last)
  local shown = shown_in(0)
  return shown and patch.quotes(vim.list_slice(places(), first, last), shown.folder)
end

return M
