local check = require "check"

local function up_to(limit, i)
  if i < limit then return i + 1, i * 2, "third", "fourth" end
end
local seen = {}
for a, b, c, d, e in up_to, 2, 0 do
  check.values(c, d, e)("third", "fourth", nil)
  seen[#seen + 1] = a .. ":" .. b
  a = "changed"
end
check.equal(table.concat(seen, " "), "1:0 2:2")

-- Only nil ends the loop.
local turns = 0
for value in function() turns = turns + 1; if turns < 3 then return false end end do
  check.equal(value, false)
end
check.equal(turns, 3)

local callable = setmetatable({}, { __call = function(_, _, i) return up_to(3, i) end })
turns = 0
for i in callable, nil, 0 do turns = turns + i end
check.equal(turns, 6)

for key, value, extra in pairs { x = 1 } do check.values(key, value, extra)("x", 1, nil) end
for key, value, extra in ipairs { "a" } do check.values(key, value, extra)(1, "a", nil) end
check.fails("attempt to call a number value", function() for _ in 1 do end end)
