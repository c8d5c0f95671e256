-- Every kind of event reaches the ring, and the tree and the report agree with it.
local check = require "check"
local profiler = require "perilune.profiler"
local lazy = require "perilune.lazy"

local step = 1
local function add(x) return x + step end
local function forward(x) return add(x) end
local function program()
  local thunk = lazy(function() return {} end)
  thunk() thunk()
  forward(1)
  pcall(error)
  collectgarbage()
end

profiler.start { mode = "trace" }
program()
profiler.stop()

local seen, last = {}, 0
for _, event in ipairs(profiler.events()) do
  assert(event.timestamp_ns >= last and type(event.name) == "string" and event.data)
  last = event.timestamp_ns
  seen[event.kind] = (seen[event.kind] or 0) + 1
end
local report, kinds = profiler.report(), 0
for kind, count in pairs(report.event_counts) do
  check.equal(seen[kind], count)
  kinds = kinds + 1
end
check.equal(kinds, 9)
check.equal(seen.thunk_forced, 1)
check.equal(seen.tail_call, 1)

local function self_times(node)
  local sum = node.self_ns
  for _, child in ipairs(node.children) do sum = sum + self_times(child) end
  check.equal(sum, node.total_ns)
  check.values(type(node.source), math.type(node.line))("string", "integer")
  return sum
end
local root = profiler.flame_tree()
check.equal(root.name, "(root)")
check.equal(self_times(root) + report.overhead_ns + report.outside_ns, report.wall_time_ns)
local node = root.children[1].children[1]
check.values(node.name, node.line, node.calls)("program", 9, 1)

profiler.start { mode = "trace", sample_rate = 10, max_events = 50 }
for i = 1, 1000 do add(i) end
report = profiler.report()
check.equal(report.event_counts.function_enter, 1000)
check.equal(report.total_events, 50)
assert(report.dropped_events >= 250 and report.dropped_events < 1000)
