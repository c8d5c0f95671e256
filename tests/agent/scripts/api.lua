-- The script API is the same on every Lua, but for the figures that a collector lacks.
local t = require "support"
local profiler = t.profiler

t.equal(profiler.running(), false)
profiler.pause() profiler.resume() profiler.reset() profiler.stop()
profiler.task_name(coroutine.create(t.spin), "idle")
t.equal(profiler.zone("z", math.max, 1, 2), 2)
t.equal(#profiler.report().functions, 0)
t.equal(#profiler.events(), 0)
t.equal(profiler.folded(), "")

t.fails("unknown profiler option 'hertz'", profiler.start, { hertz = 1 })
t.fails("'1.5' for hz", profiler.start, { hz = 1.5 })
t.fails("table expected", profiler.start, "sample")
t.fails("missing/a.txt", profiler.start, { out = "missing/a.txt" })
if t.is_agent then t.fails("needs the perilune VM", profiler.start, { mode = "trace" }) end
if t.is_jit then t.fails("use sample", profiler.start, { mode = "count" }) end

assert(profiler.start { out = { "a.json", "a.html" }, record = "recording" })
t.equal(select(2, profiler.start()), "a profile is already running")
t.equal(profiler.report().mode, t.is_agent and "sample" or "count")
t.until_sampled("support.spin", t.spin)
profiler.metric_unit("items", "each")
profiler.metric("items", 3)
profiler.frame_mark()
t.equal(profiler.last_frame().metrics.items, 3)

profiler.pause()
t.equal(profiler.running(), false)
local before = profiler.report().samples
t.spin(3000000)
t.equal(profiler.report().samples, before)
profiler.resume()
assert(profiler.flush())
assert(profiler.stop())

local report = profiler.report()
t.equal(report.vm, t.vm)
t.equal(report.frames.count, 1)
t.equal(profiler.flame_tree().total_ns + report.overhead_ns + report.outside_ns,
  report.wall_time_ns)
t.equal(profiler.events()[1].timestamp_ns >= 0, true)
t.contains(assert(io.open "a.json"):read "*a", '"' .. t.vm .. '"')
t.contains(assert(io.open "a.html"):read "*a", t.vm .. ", mode ")
assert(profiler.dump "b.folded")
t.equal(assert(io.open "b.folded"):read "*a", profiler.folded())
if t.is_agent then
  t.equal(report.gc, nil)
  t.equal(report.tasks, nil)
  t.equal(report.functions[1].calls, nil)
  t.equal(profiler.last_frame().gc_ns, nil)
end
t.equal(report.jit ~= nil, t.is_jit)

local capture = assert(require("perilune.capture").open "recording")
t.equal(capture:report().vm, t.vm)
t.equal(capture:frames()().metrics.items, 3)

assert(profiler.start { mode = "metrics" })
local kept = {}
for i = 1, 10000 do kept[i] = { i } end
profiler.frame_mark()
assert(profiler.last_frame().alloc_bytes > 10000 * 40, #kept)
t.equal(profiler.report().functions, nil)
