local check = require "check"

local function fired(every, action)
  local count = 0
  debug.sethook(function() count = count + 1 end, "", every)
  action()
  debug.sethook()
  return count
end

-- An empty `for` costs one instruction a turn.
local function empty_loop() for _ = 1, 1000 do end end
local count = fired(1, empty_loop)
assert(count > 1000 and count < 1020, count)
check.equal(fired(4000, empty_loop), 0)

-- A count hook can stop any endless loop.
for _, source in ipairs { "while true do end", "::a:: goto a", "repeat until false",
  "local function f() return f() end f()", "for _ in math.abs, 1 do end" } do
  local co = coroutine.create(load(source))
  debug.sethook(co, function() error("stopped", 0) end, "", 100)
  check.values(coroutine.resume(co))(false, "stopped")
end
