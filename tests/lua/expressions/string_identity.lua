-- Short strings are interned and long ones are not, which only an address shows.
local check = require "check"

local function address(text) return ("%p"):format(text) end
local short_a, short_b = ("a"):rep(40), ("aa"):rep(20)
local long_a, long_b = ("a"):rep(300), ("aa"):rep(150)
check.equal(address(short_a), address(short_b))
assert(address(long_a) ~= address(long_b))

assert(long_a == long_b and rawequal(long_a, long_b))
local t = { [long_a] = 1 }
t[long_b] = t[long_b] + 1
check.values(next(t, long_b))(nil)
check.equal(t[long_a], 2)

local name = ("field"):rep(20)
local access = load(("local t = { %s = 1 } t.%s = t.%s + 1 return t"):format(name, name, name))
check.equal(access()[name], 2)
check.equal(load(("return (...):%s()"):format(name))({ [name] = function() return 3 end }), 3)
check.equal(load(("return ... == %q"):format(long_a))(long_b), true)
