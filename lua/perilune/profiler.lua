-- `perilune.profiler` for any Lua from 5.1 on. It gives Perilune's agent where that is installed,
-- and otherwise a module that does nothing, so that instrumented code runs anywhere. Copy it to
-- perilune/profiler.lua on the module path. The perilune VM never loads it: its own module is in
-- `package.preload`, which comes first.

if package and package.loadlib and package.cpath then
  for template in package.cpath:gmatch "[^;]+" do
    for _, name in ipairs { "perilune/agent", "perilune" } do
      local open = package.loadlib(template:gsub("%?", name), "luaopen_perilune_profiler")
      local agent = open and open()
      if agent then return agent end
    end
  end
end

local profiler = {}

local function nothing() end

local function succeed()
  return true
end

local function refuse()
  return nil, "this Lua has no profiler; install Perilune's agent, or run it with perilune"
end

for _, name in ipairs {
  "pause", "resume", "reset", "metric", "metric_unit", "frame_mark", "task_name", "zone_text",
} do
  profiler[name] = nothing
end

profiler.stop = succeed
profiler.flush = succeed
profiler.start = refuse
profiler.dump = refuse
profiler.heap_snapshot = refuse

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
    zones = {}, waits = {},
    findings = {}, accuracy = {}, notes = {}, vm = rawget(_G, "jit") and "LuaJIT 2.1" or _VERSION,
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
