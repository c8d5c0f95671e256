-- Every operand is read before any target is written.
local check = require "check"

local t = { "a", "b" }
t[1], t[2] = t[2], t[1]
check.values(t[1], t[2])("b", "a")

local a, b, c = 1, 2, 3
a, b, c = c, a, b
check.values(a, b, c)(3, 1, 2)

local i, list = 1, {}
i, list[i] = i + 1, "first"
list[i], i = "second", i + 1
check.values(i, list[1], list[2], list[3])(3, "first", "second", nil)

local old = {}
local current = old
current, current.x = {}, 1
check.values(old.x, current.x)(1, nil)

local captured = old
local function through_upvalue() captured.y, captured = 2, {} end
through_upvalue()
check.values(old.y, captured.y)(2, nil)

local calls = 0
local function bump() calls = calls + 1 end
a, b = 1, 2, bump()
check.values(a, b, calls)(1, 2, 1)
a, b, c = 7
check.values(a, b, c)(7, nil, nil)

-- A target that is also an operand keeps its value until the whole expression is known.
a = 1
a = { a, a + 1, x = a }
check.values(a[1], a[2], a.x)(1, 2, 1)
a, b = false, 5
b = a or b + 1
b = (b > 1 and a) or b
check.equal(b, 6)
