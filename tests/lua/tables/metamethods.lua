local check = require "check"

local calls = 0
local same = { __eq = function() calls = calls + 1; return 1 end }
local a, b = setmetatable({}, same), setmetatable({}, same)
check.values(a == b, a ~= b, a == {}, {} == a, a == a, a == 1)(true, false, true, true, true, false)
check.equal(calls, 4)

-- Operands keep their order, whichever has the metamethod and however they are encoded.
local function pair(x, y) return { x, y } end
local object = setmetatable({}, { __add = pair, __mul = pair, __sub = pair, __band = pair,
  __shl = pair, __shr = pair, __unm = pair })
check.values(table.unpack(1 + object))(1, object)
check.values(table.unpack(2.0 * object))(2.0, object)
check.values(table.unpack(object - 1))(object, 1)
check.values(table.unpack(1 & object))(1, object)
check.values(table.unpack(object << 1))(object, 1)
check.values(table.unpack(-object))(object, object)
check.values(table.unpack("10" + object))("10", object)

local compared
getmetatable(object).__lt = function(x, y) compared = { x, y } end
if object > 5 then error("nil is false") end
check.values(table.unpack(compared))(5, object)
if 5.0 > object then error("nil is false") end
check.values(table.unpack(compared))(object, 5.0)

check.equal(#setmetatable({ 1 }, { __len = function() return "any" end }), "any")
check.equal(getmetatable(setmetatable({}, { __metatable = "locked" })), "locked")

debug.setmetatable(0, { __index = math, __len = math.abs })
debug.setmetatable(nil, { __index = function(_, key) return key end })
check.values((2.5):floor(), #-3, (nil).name)(2, 3, "name")
