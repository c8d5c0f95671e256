-- Any border is allowed, but programs lean on the ones that stock Lua gives.
local check = require "check"

check.equal(#{ 1, nil, 3 }, 3)
check.equal(#{ nil, nil, 3 }, 3)
check.equal(#{ 1, 2, nil }, 2)
check.equal(#{ nil }, 0)
check.equal(#{ n = 1 }, 0)
check.values(table.unpack({ nil, "err" }))(nil, "err")
check.equal((function(...) return #{ ... } end)(nil, 2, nil, 4), 4)
check.equal(#table.pack(1, nil, 3), 3)

local t = { 1, 2, 3, 4 }
t[2] = nil
check.equal(#t, 4)

t = {}
t[1] = 1
t[2] = nil
t[3] = 3
check.equal(#t, 1)
t[4] = 4
check.equal(#t, 4)

t = {}
for key, value in pairs { nil, 2, 3, 4 } do t[key] = value end
check.equal(#t, 4)

-- The same items can have either length, by how they came about.
t = {}
for i = 1, 3 do t[i] = i end
t[1] = nil
check.equal(#t, 3)
t = {}
for i = 2, 3 do t[i] = i end
check.equal(#t, 0)

-- Measuring a list, or clearing its keys, doesn't disturb a traversal.
for size = 1, 6 do
  t = { a = 1, b = 2, c = 3 }
  for i = 1, size do t[i] = i end
  local visited = 0
  for key in pairs(t) do
    t[key], t[size + 1] = nil, nil
    visited = visited + 1
    assert(#t <= size)
  end
  check.equal(visited, size + 3)
end

for size = 9, 20 do
  t = {}
  for i = 1, size do t[i] = i end
  t[1], t[2] = nil, nil
  check.equal(#t, size)
end
for _, case in ipairs { { 12, 9 }, { 16, 10 }, { 40, 33 } } do
  t = {}
  for i = 1, case[1] do t[i] = i end
  t[case[2]] = nil
  check.equal(#t, case[1])
end
check.equal(#{ [2] = 2 }, 0)
check.equal(#{ [1] = 1, [2] = 2, [4] = 4 }, 4)
check.equal(#{ [1] = 1, [3] = 3 }, 1)

t = {}
for i = 100, 1, -1 do t[i] = i end
check.equal(#t, 100)
for i = 100, 1, -1 do
  t[#t] = nil
  check.equal(#t, i - 1)
end

t = { [1] = 1, [2] = 2, [4] = 4 }
t[3] = 3
check.equal(#t, 4)

t = {}
for power = 0, 62 do t[1 << power] = true end
t[math.maxinteger] = true
assert(t[#t] and (#t == math.maxinteger or t[#t + 1] == nil))
