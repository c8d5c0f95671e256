-- Keeps a heap of small objects (500 MB by default) and replaces them for three collection cycles.
-- Prints, in milliseconds, the 99th percentile pause, the longest one, and a full collection.
local profiler = require "perilune.profiler"
local megabytes = tonumber(arg[1]) or 500
local width = 1000

local function object(id) return { id = id, name = "object " .. id, position = { id, id } } end

collectgarbage("incremental")
local groups, made = {}, 0
while collectgarbage("count") < megabytes * 1024 do
  local group = {}
  for i = 1, width do group[i] = object(made + i) end
  groups[#groups + 1], made = group, made + width
end
collectgarbage()

assert(profiler.start { mode = "metrics" })
local turn = 0
repeat
  for _ = 1, 100 do
    turn = turn + 1
    local group = groups[turn * 7919 % #groups + 1]
    for i = 1, width do group[i] = object(made + i) end
    made = made + width
  end
until profiler.report().gc.cycles >= 3
profiler.stop()
local gc = profiler.report().gc

-- The second collection has no garbage to free, so it is the shortest that a full one can be.
collectgarbage()
local start = os.clock()
collectgarbage()
print(gc.p99_ns / 1e6, gc.max_ns / 1e6, (os.clock() - start) * 1e3)
