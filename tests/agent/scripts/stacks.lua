-- Time goes to the stack and the line that took it.
local t = require "support"
local profiler, spin = t.profiler, t.spin

local function body() while true do spin() coroutine.yield() end end
local made_before = coroutine.wrap(body)
made_before()
profiler.start { mode = "sample" }

local function outer() made_before() end
t.until_sampled("outer;coroutine.wrap function [C];body;support.spin\n", outer)

local function middle()
  local inner = coroutine.create(body)
  while true do coroutine.resume(inner) coroutine.yield() end
end
local nested = coroutine.create(middle)
t.until_sampled("coroutine.resume [C];middle;coroutine.resume [C];body;support.spin\n",
  function() coroutine.resume(nested) end)

local function short_lived() spin(20000) end
t.until_sampled("short_lived;support.spin\n", function()
  for _ = 1, 50 do coroutine.wrap(short_lived)() end
end)

-- A call that blocks has all of its wall time, and is not interrupted.
profiler.reset()
local function waits() local answer = io.popen("sleep 0.2; echo done"):read() return answer end
t.equal(waits(), "done")
assert(t.row "waits".total_ns > 0.15e9 and t.row "waits".cpu_total_ns < 0.1e9)
local report = profiler.report()
t.equal(report.functions[1].source, "[C]")
t.equal(report.lines[1].line, debug.getinfo(waits, "S").linedefined)

-- A deep stack keeps its two ends, and a loop of tail calls has none to lose.
local function descend(depth) return depth == 0 and spin() or descend(depth - 1) + 1 end
local function deep() descend(5000) end
t.contains(t.until_sampled("(truncated);descend;", deep), "deep;descend;descend;")
profiler.reset()
-- What was read of its outer frames is not taken for those of the next deep stack.
local function at_bottom() spin() end
local function fall(depth)
  if depth > 0 then return fall(depth - 1) + 1 end
  t.until_sampled("at_bottom;", at_bottom)
  error "out"
end
local function dive(depth) return depth == 0 and spin() or dive(depth - 1) + 1 end
t.contains(select(2, pcall(fall, 5000)), ": out")
t.until_sampled("dive;support.spin", function() dive(300) end)
t.equal(t.stacks():find("fall;%(truncated%);dive"), nil)
profiler.reset()
-- The bottom of a stack that is about to overflow is too costly to find.
if t.is_agent and t.version > 5.1 then
  local function plunge(depth) return depth == 0 and spin(2000000) or plunge(depth - 1) + 1 end
  t.until_sampled("\n(truncated);plunge;", function() plunge(150000) end)
  profiler.reset()
end
local function loop(left) if left > 0 then return loop(left - 1) end end
local function loops() loop(3000000) end
t.until_sampled("loops;loop\n", loops)
t.equal(t.stacks():find("truncated"), nil)

if t.is_jit then
  assert(rawget(_G, "jit").status())
  profiler.reset()
  local function interpreted() for _ = 1, 200000 do local _ = math.abs(1) end end
  rawget(_G, "jit").off(interpreted)
  t.until_sampled("interpreted\n", interpreted)
  repeat spin(1000000) until profiler.report().jit.compiled_ns > 0
  t.equal(t.row "interpreted".compiled_ns, 0)
  assert(t.row "support.spin".compiled_ns > 0 and profiler.report().jit.interpreted_ns > 0)
end
