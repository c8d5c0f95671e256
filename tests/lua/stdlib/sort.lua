local check = require "check"

local function sorted(list, order)
  table.sort(list, order)
  return table.concat(list, " ")
end

check.equal(sorted { 3, math.mininteger, 1 }, "-9223372036854775808 1 3")
check.equal(sorted { 2.5, -1.0, math.huge, 0.0 }, "-1.0 0.0 2.5 inf")
check.equal(sorted { 2, 1.5, 1, 2.5 }, "1 1.5 2 2.5")
check.equal(sorted { "b", "a\0b", "\xFF", "a", "" }, " a a\0b b \xFF")
check.equal(sorted({ 1, 3, 2 }, function(a, b) return a > b end), "3 2 1")
check.fails("attempt to compare", table.sort, { 1, "2", 3 })
check.fails("function expected, got number", table.sort, { 1, 2 }, 1)
check.fails("invalid order function for sorting", table.sort, { 1, 2, 3, 4, 5 }, function()
  return true
end)

-- Ties end up as on stock Lua.
check.equal(sorted({ "a1", "b1", "a2", "b2", "a3", "b3", "a4", "b4", "a5" }, function(a, b)
  return a:byte() < b:byte()
end), "a1 a4 a2 a3 a5 b2 b1 b3 b4")

math.randomseed(1)
local size = check.size(500)
for _, item_at in ipairs {
  function(i) return i end,
  function(i) return -i end,
  function(i) return math.min(i, size - i) end,
  function() return math.random(3) end,
  function() return math.random() end,
  function() return tostring(math.random(1000)) end,
} do
  local plain, ordered = {}, {}
  for i = 1, size do plain[i] = item_at(i) end
  table.move(plain, 1, size, 1, ordered)
  check.equal(sorted(plain), sorted(ordered, function(a, b) return a < b end))
  for i = 2, size do assert(plain[i - 1] <= plain[i]) end
end

-- The order function may empty, grow and collect the list.
local list = {}
for i = 1, 20 do list[i] = { i } end
check.fails("attempt to index a nil value", table.sort, list, function(a, b)
  for i = 1, 20 do list[i] = nil end
  for i = 1, 50 do list["key" .. i] = i end
  collectgarbage()
  return a[1] < b[1]
end)
