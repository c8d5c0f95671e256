-- test: no-stress
local check = require "check"

local depth = 0
local function endless(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  depth = depth + 1
  return 1 + endless()
end

-- The handler has a reserve to run in, each time.
for _ = 1, 2 do
  depth = 0
  local ok, message = xpcall(endless, debug.traceback)
  assert(not ok and message:find("stack overflow") and message:find("stack traceback"), message)
  assert(depth > 30000 and depth < 1000000, depth)
end
check.fails("stack overflow", coroutine.wrap(endless))
check.values(xpcall(endless, endless))(false, "error in error handling")
check.fails("too many results to unpack", table.unpack, {}, 1, 1000001)
