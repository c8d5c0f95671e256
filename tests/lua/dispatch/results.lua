-- Every way of returning, to every way of being called.
local check = require "check"

local function pass(...) return ... end
local returners = {
  { function() end },
  { function() return 1 end, 1 },
  { function() return 1, 2 end, 1, 2 },
  { function() return pass() end },
  { function() return pass(1, 2, 3) end, 1, 2, 3 },
  { function() return select(1) end },
  { function() return select(1, 1, 2) end, 1, 2 },
  { function(...) return select("#", ...) * 0 + 1 end, 1 },
  { function() local one = 1; return (function() return one end)(), 2 end, 1, 2 },
  { function() local _ <close> = setmetatable({}, { __close = pass }); return 1 end, 1 },
  { coroutine.wrap(function() while true do coroutine.yield(1, 2) end end), 1, 2 },
}

for _, case in ipairs(returners) do
  local f, first = case[1], case[2]
  local object = setmetatable({}, {
    __index = f, __newindex = f, __add = f, __unm = f, __len = f, __concat = f, __lt = f, __eq = f,
    __call = f,
  })
  local twin = setmetatable({}, getmetatable(object))
  for key = 1, 3 do
    f()
    check.equal((f()), first)
    local a, b, c = f()
    check.values(a, b, c)(case[2], case[3], case[4])
    check.values(f())(table.unpack(case, 2))
    check.values(object())(table.unpack(case, 2))
    check.values(pcall(f))(true, table.unpack(case, 2))

    object.field, object[key] = 0, 0
    check.values(object.field, object[key], object[twin])(first, first, first)
    check.values(object + 1, 1.5 + object, -object, #object)(first, first, first, first)
    check.equal("text" .. object, first)
    local holds = first ~= nil
    check.values(object < twin, 1 < object, object == twin)(holds, holds, holds)
  end
end

-- A constant on the left stays on the left.
local echo = setmetatable({}, { __add = function(left) return left end, __div = pass })
check.values(2 + echo, 2 / echo, math.type(2 / echo))(2, 2, "integer")
