local check = require "check"

local main, is_main = coroutine.running()
check.values(is_main, coroutine.isyieldable())(true, false)

local co
co = coroutine.create(function(...)
  check.values(coroutine.running())(co, false)
  check.values(coroutine.status(co), coroutine.status(main))("running", "normal")
  check.values(coroutine.resume(co))(false, "cannot resume non-suspended coroutine")
  check.values(coroutine.resume(main))(false, "cannot resume non-suspended coroutine")
  return coroutine.yield(...)
end)
check.equal(coroutine.status(co), "suspended")
check.values(coroutine.resume(co, 1, nil))(true, 1, nil)
check.values(coroutine.resume(co, nil, 2))(true, nil, 2)
check.values(coroutine.resume(co))(false, "cannot resume dead coroutine")
check.fails("attempt to yield from outside a coroutine", coroutine.yield)

-- The body may be a C function, even one that switches coroutines itself.
local echo = coroutine.wrap(coroutine.yield)
check.values(echo(1), echo(2))(1, 2)
check.fails("cannot resume dead coroutine", echo)
check.values(coroutine.wrap(coroutine.resume)(coroutine.create(type), 1))(true, "number")
local protected = coroutine.wrap(pcall)
check.values(protected(pcall, coroutine.yield, 1))(1)
check.values(protected(2))(true, true, 2)

local object = {}
check.values(pcall(coroutine.wrap(error), object))(false, object)

co = coroutine.create(function() local function failing() error("x") end failing() end)
coroutine.resume(co)
check.equal(coroutine.status(co), "dead")
assert(debug.traceback(co):find("failing"))
