local check = require "check"

local object = {}
check.values(pcall(error, object))(false, object)
check.values(pcall(error))(false, nil)
check.values(pcall(pcall, error, 1))(true, false, 1)
check.values(pcall(nil))(false, "attempt to call a nil value")
check.values(xpcall(function(...) return ... end, error, 1, nil))(true, 1, nil)
check.values(xpcall(error, function() return 1, 2 end))(false, 1)
check.fails("bad argument #1 to 'pcall' (value expected)", pcall)
check.fails("bad argument #2 to 'xpcall'", xpcall, print)

-- The handler runs where the error was raised, and an inner `pcall` hides it.
local function thrower() local secret = 42; error("x") end
check.values(xpcall(thrower, function() return select(2, debug.getlocal(3, 1)) end))(false, 42)
check.values(xpcall(function() return pcall(error, "x") end, print))(true, false, "x")

-- A handler that fails is called with its own error.
check.values(xpcall(error, function(n) return n < 3 and error(n + 1) or "done" end, 0))(
  false, "done")
local ok, message = xpcall(error, error)
check.values(ok, type(message))(false, "string")

-- Errors cross C frames.
check.values(pcall(table.sort, { 1, 2 }, function() error(object) end))(false, object)
check.values(pcall(string.gsub, "a", ".", function()
  check.values(pcall(string.gsub, "a", ".", error))(false, "a")
  error(object)
end))(false, object)
