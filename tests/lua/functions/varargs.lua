local check = require "check"

local function pass(...) return ... end
local function after_two(a, b, ...) return select("#", ...), a, b, ... end
check.values(pass())()
check.values(pass(nil, nil))(nil, nil)
check.values((pass(1, 2)))(1)
check.values(pass(1, 2), pass(3, 4))(1, 3, 4)
check.values(pass(), pass())(nil)
check.values(after_two(1))(0, 1, nil)
check.values(after_two(1, 2, 3, nil))(2, 1, 2, 3, nil)
check.equal(#{ pass(1, 2), pass(3, 4) }, 3)
check.equal(#{ pass(1, 2), x = 1 }, 1)

local function spread(...)
  local a, b, c = ...
  return c, b, a
end
check.values(spread(1, 2))(nil, 2, 1)

local count = check.size(20000, 300)
local many = {}
for i = 1, count do many[i] = i end
check.equal(select("#", pass(table.unpack(many))), count)
check.equal((function(...) return #{ 0, ... } end)(table.unpack(many)), count + 1)
check.equal(select(-1, coroutine.wrap(pass)(table.unpack(many))), count)
check.equal(select(-1, pcall(pass, table.unpack(many))), count)
