-- Usage: large_heap.lua SHAPE OBJECTS [FILE]
--
-- Builds a heap, and prints the CPU seconds of a full collection, and then of a snapshot to FILE.
local profiler = require "perilune.profiler"
local shape, objects, file = arg[1], tonumber(arg[2]), arg[3]

local shapes = {}
function shapes.records()
  local Record, by_name = { __name = "Record" }, {}
  for i = 1, objects // 5 do
    local record = setmetatable({ id = i, tags = { i } }, Record)
    record.describe = function() return record.id end
    by_name["record " .. i] = record
  end
  return by_name
end
function shapes.list()
  local head
  for i = 1, objects do head = { value = i, next = head } end
  return head
end

local function seconds_for(action, ...)
  local start = os.clock()
  assert(action(...))
  return os.clock() - start
end

package.loaded.heap = shapes[shape]()
collectgarbage()
print(seconds_for(collectgarbage), file and seconds_for(profiler.heap_snapshot, file) or 0)
