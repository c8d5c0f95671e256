-- A `perilune.profiler` that does nothing, so that instrumented code runs on other Lua VMs, from
-- 5.1 on. Copy it to perilune/profiler.lua on the module path. Perilune itself never loads it: the
-- real module is in `package.preload`, which comes first.

local profiler = {}

local function nothing() end

local function succeed()
  return true
end

local function refuse()
  return nil, "this Lua has no profiler; run it with perilune"
end

for _, name in ipairs {
  "pause", "resume", "reset", "metric", "metric_unit", "frame_mark", "task_name",
} do
  profiler[name] = nothing
end

profiler.stop = succeed
profiler.flush = succeed
profiler.start = refuse
profiler.dump = refuse

function profiler.running()
  return false
end

local function zeros()
  return setmetatable({ recent_ns = {}, slowest = {} }, { __index = function() return 0 end })
end

function profiler.report()
  return {
    format_version = 1, wall_time_ns = 0, cpu_time_ns = 0, overhead_ns = 0, outside_ns = 0,
    samples = 0, total_events = 0, dropped_events = 0, event_counts = zeros(), gc = zeros(),
    frames = zeros(), functions = {}, allocations = {}, lines = {}, tasks = {}, metrics = {},
    accuracy = {}, notes = {},
  }
end

function profiler.flame_tree()
  return {
    name = "(root)", source = "", line = 0, calls = 0, self_ns = 0, total_ns = 0, children = {},
  }
end

function profiler.folded()
  return ""
end

function profiler.events()
  return {}
end

function profiler.last_frame()
  return { index = 0, duration_ns = 0, gc_ns = 0, alloc_bytes = 0, zones = {}, metrics = {} }
end

local inert_zone = setmetatable({}, { __close = nothing })

function profiler.zone(_, body, ...)
  if body == nil then return inert_zone end
  return body(...)
end

return profiler
