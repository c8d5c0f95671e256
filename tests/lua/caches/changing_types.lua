-- A site that has seen one type of operand gives the right result for the next.
local check = require "check"

local function add(a, b) return a + b end
local function less(a, b) if a < b then return true end return false end
local function at(t, key) return t[key] end
local function apply(f, ...) return (f(...)) end
local object = setmetatable({}, { __add = function() return "added" end,
  __lt = function() return true end, __call = function() return "called" end,
  __index = function(_, key) return key end })
local mixed = { "one", x = "ex", y = "why", [1.5] = "half", [-1] = "minus" }

local cases = {
  { add, 1, 2, 3 }, { add, 1.5, 2.5, 4.0 }, { add, 1, 0.5, 1.5 }, { add, "1", 2, 3 },
  { add, object, 1, "added" },
  { less, 1, 2, true }, { less, 2.5, 1.5, false }, { less, 1, 1.5, true },
  { less, "b", "a", false }, { less, object, 1, true },
  { at, mixed, 1, "one" }, { at, mixed, 1.0, "one" }, { at, mixed, 2, nil },
  { at, mixed, "x", "ex" }, { at, mixed, "y", "why" }, { at, mixed, 1.5, "half" },
  { at, mixed, -1, "minus" }, { at, object, 1, 1 }, { at, "text", "len", string.len },
  { apply, type, 1, "number" }, { apply, object, 1, "called" }, { apply, math.abs, -1, 1 },
  { apply, function(a, b, c) return c end, 1, nil },
  { apply, function(...) return select("#", ...) end, 1, 1 },
}
for _, before in ipairs(cases) do
  for _, after in ipairs(cases) do
    for _ = 1, 3 do check.equal(before[1](before[2], before[3]), before[4]) end
    check.equal(after[1](after[2], after[3]), after[4])
  end
end
