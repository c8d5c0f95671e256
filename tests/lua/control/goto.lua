local check = require "check"

local odd = {}
for i = 1, 5 do
  if i % 2 == 0 then goto continue end
  local text = tostring(i)
  odd[#odd + 1] = text
  ::continue::
end
check.equal(table.concat(odd), "135")

-- Jumping back makes fresh locals, and closes the old ones.
local getters = {}
do
  ::again::
  local n = #getters + 1
  getters[n] = function() return n end
  if n < 3 then goto again end
end
check.values(getters[1](), getters[2](), getters[3]())(1, 2, 3)

local escaped
for i = 1, 3 do
  for j = 1, 3 do
    local product = i * j
    escaped = function() return product end
    if product == 4 then goto found end
  end
end
::found::
local a, b, c, d, e, f, g, h, i = 0, 0, 0, 0, 0, 0, 0, 0, 0
check.equal(escaped(), 4)
