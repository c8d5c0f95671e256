-- test: no-stress
-- A table takes memory for what it holds, whatever it or its constructor's other tables once held.
local check = require "check"

local function bytes_in_use()
  collectgarbage()
  return collectgarbage("count") * 1024
end

local function bytes_each(make)
  local kept = {}
  for i = 1, 20000 do kept[i] = false end
  local before = bytes_in_use()
  for i = 1, #kept do kept[i] = make(i) end
  return (bytes_in_use() - before) / #kept
end

local empty = bytes_each(function() return {} end)
assert(bytes_each(function(i)
  local set = {}
  set[-i] = true
  return set
end) <= 2 * empty)

local function enlarge(t)
  t.a, t.b, t.c, t.d, t.e, t.f, t.g, t.h, t.i, t.j, t.k, t.l = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1
  for i = 1, 8 do t[i] = i end
end

-- The first tables of a constructor grow large, and the rest stay empty.
for _, large in ipairs { 10, 5000 } do
  local new = load("return {}")
  for _ = 1, large do enlarge(new()) end
  assert(bytes_each(new) < 1.5 * empty, large)
end

-- Most of its tables grow large, but only the empty ones are kept.
local new = load("return {}")
assert(bytes_each(function()
  enlarge(new())
  enlarge(new())
  return new()
end) < 2 * empty)

-- A list that has been cleared gives its array back when other keys come.
for _, add in ipairs {
  function(t) for i = 1, 50 do t["key" .. i] = i end end,
  function(t) t.name = 1 end,
  function(t) t[-1] = 1 end,
} do
  local before = bytes_in_use()
  local list = {}
  for i = 1, 100000 do list[i] = i end
  for i = 3, 99999 do list[i] = nil end
  add(list)
  assert(bytes_in_use() < before + 20000)
  check.values(list[1], list[2], list[3], list[100000])(1, 2, nil, 100000)
end
