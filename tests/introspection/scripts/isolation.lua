-- The profiler and the program leave each other alone.
local check = require "check"
local profiler = require "perilune.profiler"

local function hooked_events()
  local log = {}
  local function f() return math.abs(-1) end
  debug.sethook(function(event, line) log[#log + 1] = event .. (line or "") end, "crl")
  for _ = 1, 3 do f() end
  debug.sethook()
  return table.concat(log, " ")
end

local function heap_growth()
  collectgarbage()
  local before = collectgarbage "count"
  for i = 1, check.size(1000) do coroutine.wrap(load("return " .. i))() end
  collectgarbage()
  return collectgarbage "count" - before
end

local unprofiled_events = hooked_events()
heap_growth()
for _, mode in ipairs { "sample", "count", "trace" } do
  profiler.start { mode = mode, hz = 20000, live_heap = true }
  check.equal(hooked_events(), unprofiled_events)
  assert(heap_growth() < 4)
  profiler.stop()
end

-- Nothing that a script does to globals and metatables reaches it.
local saved, next, setmetatable = {}, next, debug.setmetatable
local function trap() os.exit(1) end
local hostile = { __index = trap, __newindex = trap, __len = trap, __call = trap, __pairs = trap }
local globals = _G
for name, value in next, globals do saved[name], globals[name] = value, nil end
globals.os = saved.os
setmetatable(globals, hostile)
setmetatable(nil, hostile)
profiler.start(setmetatable({ mode = "trace" }, hostile))
profiler.zone("z", saved.string.rep, "x", 10)
local report, folded = profiler.report(), profiler.folded "calls"
profiler.flame_tree() profiler.events() profiler.stop()
setmetatable(globals, nil)
setmetatable(nil, nil)
for name, value in next, saved do globals[name] = value end
assert(#report.functions > 0 and folded:find("z;string.rep [C] 1\n", 1, true), folded)
