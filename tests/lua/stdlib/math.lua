local check = require "check"

check.values(math.floor(-1.5), math.ceil(-1.5), math.floor(1e100), math.ceil("3"))(-2, -1, 1e100, 3)
check.values(math.abs(-3), math.abs(-0.5), math.abs(math.mininteger))(3, 0.5, math.mininteger)
check.values(math.fmod(-7, 2), math.fmod(7.5, -2), math.fmod(math.mininteger, -1))(-1, 1.5, 0)
check.fails("bad argument #2 to 'math.fmod' (zero)", math.fmod, 1, 0)
check.values(math.modf(-2.5))(-2, -0.5)
check.values(math.modf(math.huge))(math.huge, 0.0)
check.values(math.max(1, 2.5, 2), math.min(1, 1.0), math.max("a", "b"))(2.5, 1, "b")
check.fails("value expected", math.max)
check.values(math.tointeger(3.0), math.tointeger(3.5), math.tointeger(2 ^ 63))(3, nil, nil)
check.values(math.type(1), math.type(1.0), math.type("1"))("integer", "float", nil)
check.values(math.ult(1, -1), math.ult(-1, 1))(true, false)
check.values(math.log(8, 2), math.log(1000, 10), math.log(1), math.exp(0))(3.0, 3.0, 0.0, 1.0)
check.values(math.deg(math.pi), math.rad(180), math.atan(0, -1))(180.0, math.pi, math.pi)

check.values(math.pow(2, 3), math.ldexp(1, 4), math.log10(100), math.cosh(0))(8.0, 16.0, 2.0, 1.0)
check.values(math.frexp(8))(0.5, 4)

-- A seed gives stock Lua's numbers.
check.values(math.randomseed(42))(42, 0)
check.values(math.random(0), math.random(100))(-1276290044721465627, 50)
check.equal(("%.10f"):format(math.random()), "0.5468831124")
math.randomseed(42)
check.values(math.random(65), math.random(65), math.random(-64, 0))(50, 54, -1)

local first, second = math.randomseed()
local drawn = math.random(math.mininteger, math.maxinteger)
math.randomseed(first, second)
check.equal(math.random(math.mininteger, math.maxinteger), drawn)
check.equal(math.random(7, 7), 7)
check.fails("interval is empty", math.random, 2, 1)
check.fails("wrong number of arguments", math.random, 1, 2, 3)
