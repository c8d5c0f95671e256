local check = require "check"

-- Each test runs on a plain table, and on a proxy that has only metamethods.
local function proxy(items)
  return setmetatable({}, {
    __index = items,
    __newindex = items,
    __len = function() return #items end,
  })
end

for _, list_of in ipairs { function(items) return items end, proxy } do
  local list = list_of { "b", "d" }
  table.insert(list, "e")
  table.insert(list, 1, "a")
  table.insert(list, 3, "c")
  table.insert(list, 6, 6)
  check.equal(table.concat(list, ", "), "a, b, c, d, e, 6")
  check.values(table.remove(list), table.remove(list, 1), table.remove(list, 5))(6, "a", nil)
  check.values(table.unpack(list, 0, 5))(nil, "b", "c", "d", "e", nil)
  check.values(table.concat(list, "", 2, 3), table.concat(list, "", 3, 2))("cd", "")
  check.equal(table.concat(table.move(list, 1, 3, 2)), "bbcd")
  check.equal(table.concat(table.move(list, 2, 4, 1)), "bcdd")
  check.equal(table.concat(table.move(list, 1, 4, 2, list_of { "a" })), "abcdd")
  check.fails("position out of bounds", table.insert, list, 6, "x")
  check.fails("position out of bounds", table.remove, list, 0)
  check.fails("invalid value (nil) at index 5 in table for 'concat'", table.concat, list, "", 1, 5)
  check.values(table.remove(list_of {}))(nil)
end

-- Holes in an array still reach the metamethods.
local holed = setmetatable({ 1, nil, 3 }, { __index = function(_, key) return -key end })
check.values(table.unpack(holed, 1, 3))(1, -2, 3)
check.equal(table.concat(holed, " ", 1, 3), "1 -2 3")
check.values(table.unpack(table.move(holed, 1, 3, 1, { 0, 0, 0 })))(1, -2, 3)

check.equal(table.concat({ 1.0, ("x"):rep(2000), 3 }, "-"), "1.0-" .. ("x"):rep(2000) .. "-3")
check.equal(table.concat({ [math.maxinteger] = "z" }, "-", math.maxinteger, math.maxinteger), "z")
local packed = table.pack(nil, 2, nil)
check.values(packed.n, table.unpack(packed, 1, 3))(3, nil, 2, nil)
check.equal(table.pack(table.unpack({}, 1, 100)).n, 100)

check.fails("wrong number of arguments to 'insert'", table.insert, {}, 1, 2, 3)
check.fails("table expected, got string", table.insert, "text", 1)
check.fails("too many results to unpack", table.unpack, {}, math.mininteger, math.maxinteger)
check.fails("too many elements to move", table.move, {}, 0, math.maxinteger, 1)
check.fails("destination wrap around", table.move, {}, 1, 2, math.maxinteger)
