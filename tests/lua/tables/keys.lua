local check = require "check"

local t = {}
t[1.0], t[2 ^ 53], t[-0.0], t[1.5] = "one", "big", "zero", "half"
check.values(t[1], t[1 << 53], t[0], t[1.5], t["1"])("one", "big", "zero", "half", nil)
check.equal(next({ [2.0] = true }), 2)
check.values(t[nil], t[0 / 0])(nil, nil)

local keys = { true, false, print, function() end, {}, io.stdout, coroutine.running(), "", "\0",
  math.huge, -math.huge, math.mininteger, math.maxinteger, 2 ^ 63, -1 }
t = {}
for i, key in ipairs(keys) do t[key] = i end
for i, key in ipairs(keys) do check.equal(t[key], i) end

-- Later fields of a constructor win, and nil ones leave no trace.
t = { a = 1, a = 2, b = 1, b = nil, c = nil, [1] = "keyed", "listed", ["d"] = 4 }
check.values(t.a, t.b, t[1], t.d)(2, nil, "listed", 4)
local count = 0
for _ in pairs(t) do count = count + 1 end
check.equal(count, 3)
