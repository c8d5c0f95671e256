local check = require "check"
local lazy = require "perilune.lazy"

check.fails("function expected, got number", lazy, 1)

local runs = 0
local thunk = lazy(function(...)
  runs = runs + 1
  return select("#", ...), nil, "last", nil
end)
check.equal(runs, 0)
check.values(thunk("ignored"))(0, nil, "last", nil)
check.values(thunk())(0, nil, "last", nil)
check.equal(runs, 1)

local nothing = lazy(function() runs = runs + 1 end)
check.values(nothing())()
check.values(nothing())()
check.equal(runs, 2)

local direct, indirect
direct = lazy(function() return direct() end)
indirect = lazy(function() return coroutine.wrap(indirect)() end)
check.fails("thunk forces itself", direct)
check.fails("thunk forces itself", indirect)

-- A failure leaves it unforced, also in a coroutine that dies of it.
local attempts = 0
local flaky = lazy(function()
  attempts = attempts + 1
  assert(attempts == 3, "not yet")
  return attempts
end)
check.fails("not yet", flaky)
check.equal(coroutine.resume(coroutine.create(flaky)), false)
check.values(flaky(), flaky())(3, 3)

local waiting = lazy(function() return coroutine.yield("waiting") end)
local resume = coroutine.wrap(waiting)
check.equal(resume(), "waiting")
check.fails("being forced by a suspended coroutine", waiting)
check.values(resume("done"), waiting())("done", "done")

-- The body is let go once it has run.
local bodies = setmetatable({}, { __mode = "v" })
local function make()
  local body = function() return runs end
  bodies[1] = body
  return lazy(body)
end
local forced = make()
forced()
collectgarbage()
check.values(bodies[1], forced())(nil, 2)
