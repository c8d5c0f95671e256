-- The fourth value of a generic `for` is closed however the loop is left.
local check = require "check"

local log
local function each()
  log = {}
  return next, { 1, 2 }, nil, check.on_close(function() log[#log + 1] = "close" end)
end
local function f()
  log[#log + 1] = "f"
  return 1, 2
end

for _ in each() do end
check.values(table.unpack(log))("close")

check.values((function() for _ in each() do return f() end end)())(1, 2)
check.values(table.unpack(log))("f", "close")

local captured
for key in each() do
  captured = function() return key end
  break
end
check.values(table.unpack(log))("close")
check.equal(captured(), 1)

pcall(function() for _ in each() do error() end end)
check.values(table.unpack(log))("close")

for _ in each() do goto out end
::out::
check.values(table.unpack(log))("close")
