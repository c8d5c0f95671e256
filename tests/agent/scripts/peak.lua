-- The peak goes to the line that filled the heap, though all of that is gone by the end.
local t = require "support"
local profiler = t.profiler

local function spike()
  local rows = {}
  for i = 1, 100000 do rows[i] = { i, i, i, i, i, i, i, i } end
  return #rows > 0 and collectgarbage "count" * 1024
end
local function churn()
  for i = 1, 500000 do t.last = { i, i, i, i, i, i, i, i } end
end

collectgarbage()
profiler.start { mode = "sample", live_heap = true }
local before = collectgarbage "count" * 1024
local largest = spike() - before
collectgarbage()
collectgarbage()
churn()
-- Unlike the wall time, a timestamp counts the profiler's start, which a busy machine can hold up.
local deadline = os.clock() + 0.2
repeat t.spin() until os.clock() > deadline
profiler.stop()

local error_allowed = t.is_agent and 0.15 or 0.05
local share = t.row "spike".peak_bytes / largest
assert(math.abs(share - 1) < error_allowed, share)
assert(t.row "churn".peak_bytes == 0 and t.row "churn".alloc_bytes > 2 * largest)
local report = profiler.report()
assert(report.gc.peak_at_ns > 0 and report.gc.peak_at_ns < report.wall_time_ns)
t.contains(t.stacks "peak_bytes", "spike")
