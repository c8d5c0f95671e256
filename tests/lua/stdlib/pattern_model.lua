-- The compiled matcher prunes its search. A naive one, which doesn't, must find the same.
local check = require "check"

local members = {
  a = "a", b = "b", ["."] = "ab1\0", ["%d"] = "1", ["[^a]"] = "b1\0", ["%a"] = "ab",
}
local classes = { "a", "b", ".", "%d", "[^a]", "%a" }
local repeats = { "", "", "*", "+", "-", "?" }

local function naive_end(items, index, subject, at)
  local item = items[index]
  if not item then return (not items.to_end or at > #subject) and at or nil end
  local run = 0
  for position = at, #subject do
    if not members[item.class]:find(subject:sub(position, position), 1, true) then break end
    run = run + 1
  end
  local first, last, step = run, item.times == "+" and 1 or 0, -1
  if item.times == "" then first, last = math.min(run, 1), 1 end
  if item.times == "?" then first = math.min(run, 1) end
  if item.times == "-" then first, last, step = 0, run, 1 end
  for taken = first, last, step do
    local stop = naive_end(items, index + 1, subject, at + taken)
    if stop then return stop end
  end
end

local function naive_find(items, subject)
  for start = 1, items.anchored and 1 or #subject + 1 do
    local stop = naive_end(items, 1, subject, start)
    if stop then return start, stop - 1 end
  end
  return nil
end

math.randomseed(1)
local function pick(choices) return choices[math.random(#choices)] end

-- So many fill the cache, after which most are read as they are matched.
for _ = 1, check.size(6000) do
  local items = { anchored = math.random(4) == 1, to_end = math.random(4) == 1 }
  local pattern, subject = items.anchored and "^" or "", ""
  for index = 1, math.random(4) do
    items[index] = { class = pick(classes), times = pick(repeats) }
    pattern = pattern .. items[index].class .. items[index].times
  end
  pattern = pattern .. (items.to_end and "$" or "")
  for _ = 1, math.random(0, 8) do subject = subject .. pick { "a", "a", "b", "1", "\0" } end
  local case = pattern .. " in " .. subject
  check.values(case, subject:find(pattern))(case, naive_find(items, subject))
end
