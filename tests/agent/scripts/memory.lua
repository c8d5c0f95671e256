-- Allocations and the live heap go to the line that made them.
local t = require "support"
local profiler = t.profiler

local kept = {}
local function leak(i)
  local item = {}
  kept[i] = item
end
local function churn(i)
  kept.last = { i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i }
end

collectgarbage()
profiler.start { mode = "sample", live_heap = true }
local before = collectgarbage "count"
-- Over half of the picks survive, which puts the estimate within about 4%.
for i = 1, 200000 do
  leak(i)
  if i % 4 == 0 then churn(i) end
end
collectgarbage()
local grown = (collectgarbage "count" - before) * 1024

t.equal(#kept, 200000)
local live, of_constructor = 0, 0
for _, line in ipairs(profiler.report().lines) do
  live = live + line.live_bytes
  if line.line == debug.getinfo(leak, "S").linedefined + 1 then of_constructor = line.live_bytes end
end
assert(math.abs(live / grown - 1) < 0.25, live / grown)
assert(t.row "churn".alloc_bytes > 50000 * 150 and t.row "churn".live_bytes < grown / 10)
assert(of_constructor > grown / 3, of_constructor / grown)
