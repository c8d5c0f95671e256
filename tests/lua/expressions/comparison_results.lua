-- A comparison is one value, wherever it stands.
local check = require "check"

local function less(x, y) return x < y end
local a, b = less(1, 2)
check.values(a, b)(true, nil)
check.values(less(2, 1))(false)

local up = { [true] = "yes", [false] = "no" }
local function constant_key() return up[1 < 2] end
local function variable_key(x) return up[x < 2], up[x == 1 and x > 0], up[not x] end
local function store(x) up[x < 2] = "stored" end
check.equal(constant_key(), "yes")
check.values(variable_key(3))("no", "no", "no")
store(1)
check.equal(up[true], "stored")

local nan = 0 / 0
check.values(nan < 1, nan <= 1, nan > 1, nan >= 1, nan == nan, nan ~= nan)(
  false, false, false, false, false, true)
check.values(not (nan < 1), not (nan >= 1))(true, true)
local taken = ""
if not (nan < 1) then taken = taken .. "a" end
if not (nan >= 1.5) then taken = taken .. "b" end
if nan > 0 or nan <= 0 then taken = taken .. "c" end
check.equal(taken, "ab")
