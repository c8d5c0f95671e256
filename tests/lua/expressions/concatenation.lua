local check = require "check"

local empty, one, half = "", 1, 0.5
check.equal(one .. empty, "1")
check.equal(empty .. half .. empty .. one .. 2.0, "0.512.0")
check.equal(-0.0 .. empty, "-0.0")
check.equal(1e100 .. empty, "1e+100")
check.equal(math.mininteger .. empty, "-9223372036854775808")

-- It groups to the right, and strings beside a metamethod's operand are joined first.
local seen = {}
local object = setmetatable({}, { __concat = function(a, b)
  seen[#seen + 1] = (type(a) == "table" and "T" or a) .. "+" .. (type(b) == "table" and "T" or b)
  return "r"
end })
check.equal("a" .. "b" .. object .. "c" .. 1, "abr")
check.equal("a" .. 1 .. object, "ar")
check.equal(table.concat(seen, " "), "T+c1 1+T")

local long = ("x"):rep(300)
check.equal(long .. "y" .. long, ("x"):rep(300) .. ("y" .. long))
