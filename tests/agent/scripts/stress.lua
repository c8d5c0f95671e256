-- Usage: LUA stress.lua [SECONDS [MODE]]
--
-- Makes, resumes and collects coroutines while they are sampled at a high rate. Their stacks grow
-- and shrink, and their frames change between Lua functions and protected calls.
local t = require "support"
local seconds = tonumber(arg[1]) or 1

local function nothing() end
local function descend(depth)
  return depth > 0 and descend(depth - 1) + 1 or #("x"):rep(depth + 100)
end
local function fails()
  for _ = 1, 50 do nothing() pcall(nothing) end
  error(nothing)
end
local function handled() return "handled" end

local function body(round)
  while true do
    descend(round % 150)
    t.equal(select(2, xpcall(fails, handled)), "handled")
    coroutine.yield(coroutine.wrap(function() coroutine.yield({ t.spin(round % 300) }) end)())
  end
end

t.profiler.start { mode = arg[2] or "sample", hz = 10000, live_heap = true }
local live, round, start = {}, 0, os.time()
repeat
  round = round + 1
  live[round % 97 + 1] = coroutine.create(body)
  for step = 1, 5 do
    local chosen = live[(round * step) % 97 + 1]
    if chosen then assert(coroutine.resume(chosen, round)) end
  end
  if round % 200 == 0 then collectgarbage() end
until os.time() - start > seconds and t.row "body"
print(("%d rounds, %d samples"):format(round, t.profiler.report().samples))
