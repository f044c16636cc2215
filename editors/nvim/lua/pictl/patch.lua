-- Which line of which file each line of a git patch stands for.

---@class pictl.PatchFile
---@field path string From the top of the checkout.
---@field renamed_from? string
---@field is_deleted? boolean

---@class pictl.Place
---@field file pictl.PatchFile
---@field hunk? table The same for the lines of one hunk. A file's heading has none.
---@field text? string The line with its sign. A heading has none.
---@field new integer Its number in the file as it is now; for a removed line, that of the next one.
---@field old integer Its number in the file as it was.

local M = {}

local ESCAPES = { a = "\a", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", v = "\v" }

---git quotes an unusual name as C does, with its bytes in octal.
---@param name string
---@return string
local function unquote(name)
  local quoted = name:match('^"(.*)"$')
  if not quoted then
    return name
  end
  local plain = quoted:gsub("\\(.)(%d?%d?)", function(first, digits)
    return first:find("%d") and string.char(tonumber(first .. digits, 8)) or (ESCAPES[first] or first) .. digits
  end)
  return plain
end

---@param file pictl.PatchFile
---@param line string
local function read_heading(file, line)
  local from, to = line:match("^rename from (.*)"), line:match("^rename to (.*)")
  file.renamed_from = from and unquote(from) or file.renamed_from
  file.path = to and unquote(to) or file.path
  file.is_deleted = file.is_deleted or vim.startswith(line, "deleted file")
end

---@param lines string[] A patch that begins with a file's heading.
---@return pictl.Place[]
function M.places(lines)
  local places, file, hunk, old, new = {}, { path = "" }, nil, 1, 1
  for _, line in ipairs(lines) do
    local names = line:match("^diff %-%-git (.*)")
    local old_start, new_start, new_count = line:match("^@@ %-(%d+)%S* %+(%d+),?(%d*) @@")
    local text
    if names then
      -- A name may have spaces, but the two are alike unless a later line tells of a rename.
      file, hunk, old, new = { path = unquote(names:sub(1, math.floor(#names / 2))):sub(#"a/" + 1) }, nil, 1, 1
    elseif old_start then
      -- A hunk that leaves no lines is numbered by the line before it.
      hunk, old, new = {}, old_start + 0, new_start + (new_count == "0" and 1 or 0)
    elseif not hunk then
      read_heading(file, line)
    elseif not vim.startswith(line, "\\") then
      text = line
    end
    table.insert(places, { file = file, hunk = hunk, text = text, old = old, new = new })
    if text then
      old = old + (vim.startswith(text, "+") and 0 or 1)
      new = new + (vim.startswith(text, "-") and 0 or 1)
    end
  end
  return places
end

---@param places pictl.Place[] Lines of one hunk, or else one heading.
---@param folder string
---@return pictl.Quote
local function quote_of(places, folder)
  local file = places[1].file
  local quote = { path = vim.fs.joinpath(folder, file.path), filetype = "diff", lines = {} }
  local kept, notes = {}, {}
  for _, place in ipairs(places) do
    if place.text then
      table.insert(quote.lines, place.text)
      kept[#kept + 1] = not vim.startswith(place.text, "-") and place.new or nil
    end
  end
  if #kept > 0 then
    quote.first, quote.last = kept[1], kept[#kept]
  elseif #quote.lines > 0 then
    quote.first, quote.last = places[1].old, places[#places].old
    table.insert(notes, "removed lines, numbered as they were")
  end
  notes[#notes + 1] = file.is_deleted and "the file is deleted" or nil
  notes[#notes + 1] = file.renamed_from and "renamed from " .. file.renamed_from
  quote.note = #notes > 0 and table.concat(notes, "; ") or nil
  return quote
end

---One quote for each hunk that has lines among `places`, and one for each other file.
---@param places pictl.Place[]
---@param folder string The top of the checkout.
---@return pictl.Quote[]
function M.quotes(places, folder)
  local groups = {}
  for _, place in ipairs(places) do
    local group = groups[#groups]
    local first = group and group[1]
    if not first or first.file ~= place.file or (place.text and first.text and first.hunk ~= place.hunk) then
      table.insert(groups, { place })
    elseif place.text then
      -- The file's first line takes the place of its heading.
      group[first.text and #group + 1 or 1] = place
    end
  end
  return vim.tbl_map(function(group)
    return quote_of(group, folder)
  end, groups)
end

return M
