local check = require "check"

local max, min = math.maxinteger, math.mininteger

local function visited(first, last, step)
  local values = {}
  if step then
    for i = first, last, step do values[#values + 1] = i end
  else
    for i = first, last do values[#values + 1] = i end
  end
  return table.unpack(values)
end

check.values(visited(1, 3))(1, 2, 3)
check.values(visited(1, 0))()
check.values(visited(3, 1, -2))(3, 1)
check.values(visited(1, 2.9))(1, 2)
check.values(visited(1.0, 2))(1.0, 2.0)
check.values(visited(1, 2, 0.5))(1.0, 1.5, 2.0)
check.values(visited(max - 1, max))(max - 1, max)
check.values(visited(max - 1, math.huge))(max - 1, max)
check.values(visited(min + 1, -math.huge, -1))(min + 1, min)
check.values(visited(min, max, max))(min, -1, max - 1)
check.values(visited(max, min, min))(max, -1)
check.values(visited(1, -math.huge))()
check.values(visited(1, 0 / 0))()
check.fails("'for' step is zero", visited, 1, 2, 0)
check.fails("'for' initial value", visited, {}, 2)
check.fails("'for' limit", visited, 1, "x")
check.fails("'for' step", visited, 1, 2, {})

-- The body's copy of the variable, and the limit's source, do not steer the loop.
local count, limit = 0, 3
for i = 1, limit do
  count, limit = count + i, 100
  i = "changed"
end
check.equal(count, 6)
