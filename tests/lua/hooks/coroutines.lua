-- A hook belongs to one coroutine.
local check = require "check"

local seen = {}
local function hook() seen[coroutine.running()] = true end
local function body() while true do coroutine.yield() end end
local hooked, plain = coroutine.create(body), coroutine.create(body)
local main = coroutine.running()

coroutine.resume(hooked)
debug.sethook(hooked, hook, "l")
check.values(debug.gethook(hooked))(hook, "l", 0)
check.equal(debug.gethook(), nil)
coroutine.resume(hooked)
coroutine.resume(plain)
check.values(seen[hooked], seen[plain], seen[main])(true, nil, nil)

debug.sethook(hooked)
seen = {}
debug.sethook(hook, "l")
coroutine.resume(hooked)
seen[main] = nil
debug.sethook()
check.values(seen[hooked], seen[main])(nil, true)
