-- Fast paths step aside for metamethods and protected metatables.
local check = require "check"

local backing = { 10, 20 }
local proxy = setmetatable({}, { __index = backing, __newindex = backing,
  __len = function() return #backing end, __pairs = function() return next, { key = 5 } end })

local function exercise(t)
  table.insert(t, 30)
  local listed, paired = 0, 0
  for _, value in ipairs(t) do listed = listed + value end
  for _, value in pairs(t) do paired = paired + value end
  return listed, paired, table.remove(t)
end
for _ = 1, 3 do check.values(exercise({ 1 }))(31, 31, 30) end
check.values(exercise(proxy))(60, 5, 30)

-- `ipairs` follows a table that changes under it.
local t, visited = { 1, 2 }, 0
for i in ipairs(t) do
  visited = i
  if i == 2 then t[3] = 3 end
  if i == 3 then setmetatable(t, { __index = { [4] = 4 } }) end
end
check.equal(visited, 4)

local function attach(object, events) return (setmetatable(object, events)) end
for _ = 1, 3 do attach({}, {}) end
check.fails("cannot change a protected metatable", attach, attach({}, { __metatable = false }), {})
check.fails("bad argument #2 to 'setmetatable'", attach, {}, 1)
local finalized = false
attach({}, { __gc = function() finalized = true end })
local weak = attach({ {} }, { __mode = "v" })
collectgarbage()
check.values(finalized, weak[1])(true, nil)

-- An iterator's own arguments need not come from `pairs` or `ipairs`.
visited = 0
for _, value in ipairs({}), { 1, 2, 4 }, 1 do visited = visited + value end
for _, value in next, { 1, 2, 4 }, 2 do visited = visited + value end
check.equal(visited, 10)
check.fails("bad argument #1 to 'for iterator'", function() for _ in next, 1 do end end)
