-- test: no-stress
-- More constants, and longer jumps, than sixteen bits can hold.
local check = require "check"

local lines = { "local t, sum = {}, 0 for turn = 1, 2 do if turn > 0 then" }
for i = 1, 35000 do lines[#lines + 1] = ("t.k%d = %d.5"):format(i, i) end
lines[#lines + 1] = [[
  end
  function t:late() return self.k35000 end
  late_global = t:late() + 0.25
  if late_global == 35000.75 and t.k1 < 1.75 then sum = sum + 1 end
end
return sum, { late_key = "late value" }]]
local sum, made = assert(load(table.concat(lines, "\n")))()
check.values(sum, made.late_key)(2, "late value")

local list = load("return {" .. ("7,"):rep(70000) .. "...}")(8, 9)
check.values(#list, list[70000], list[70002])(70002, 7, 9)

-- Lines on both sides of what a byte can hold, counted from the function's first.
for gap = 253, 258 do
  local source = ("\n"):rep(1000) .. "return function(t)" .. ("\n"):rep(gap) .. "return t.x end"
  local compiled = assert(load(source, "=far"))()
  for _, far in ipairs { compiled, assert(load(string.dump(compiled))) } do
    check.fails(("far:%d: attempt to index"):format(1001 + gap), far)
    check.values(next(debug.getinfo(far, "L").activelines))(1001 + gap, true)
  end
end

-- The same for constants and jumps, and what fifteen bits can hold.
for count = 32766, 32770 do
  local body = {}
  for i = 1, count do body[i] = ("x = %d.5"):format(i) end
  local source = "local x = ... if x then " .. table.concat(body, " ")
    .. " end return x and x + '1'"
  local compiled = assert(load(source))
  for _, long in ipairs { compiled, assert(load(string.dump(compiled))) } do
    check.values(long(true), long(false))(count + 1.5, false)
  end
end
