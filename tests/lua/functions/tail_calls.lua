-- test: small-stack
-- More calls than the stack has slots.
local check = require "check"

local turns = check.size(400000)
local is_even, is_odd
function is_even(n, ...) if n == 0 then return true, ... end return is_odd(n - 1, ...) end
function is_odd(n, a) if n == 0 then return false end return is_even(n - 1, a, "b") end
check.values(is_even(turns, "a"))(true, "a", "b")

local callable = setmetatable({}, { __call = function(self, n)
  if n == 0 then return "done" end
  return self(n - 1)
end })
check.equal(callable(turns), "done")

local function to_c(...) return select(2, ...) end
check.values(to_c(1, 2, 3))(2, 3)

local function called() return debug.getinfo(1, "t").istailcall end
check.values((function() return called() end)(), called())(true, false)

local function closing(value)
  local function read() return value end
  return (function(f, _, _) return f() end)(read, 0, 0)
end
check.equal(closing("kept"), "kept")
