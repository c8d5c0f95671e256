-- Starting, stopping and pausing from a script, and what is safe with profiling off.
local check = require "check"
local profiler = require "perilune.profiler"

local function calls_of(name)
  for _, record in ipairs(profiler.report().functions) do
    if record.name == name then return record.calls end
  end
end
local function f() end

check.equal(rawget(_G, "profiler"), nil)
check.equal(profiler.running(), false)
profiler.pause() profiler.resume() profiler.reset() profiler.stop()
profiler.task_name(coroutine.create(f), "idle")
check.values(profiler.zone("z", math.max, 1, 2))(2)
do local _ <close> = profiler.zone("z") end
check.equal(#profiler.report().functions, 0)
check.equal(#profiler.events(), 0)
check.equal(#profiler.flame_tree().children, 0)
check.values(profiler.flame_tree().total_ns, profiler.report().event_counts.allocation)(0, 0)
check.equal(profiler.folded(), "")

check.fails("unknown profiler option 'hertz'", profiler.start, { hertz = 1 })
check.fails("'fast' for mode", profiler.start, { mode = "fast" })
check.fails("'1.5' for hz", profiler.start, { hz = 1.5 })
check.fails("hz: a table", profiler.start, { hz = {} })
check.fails("have names", profiler.start, { "trace" })
check.fails("table expected", profiler.start, "trace")
check.fails("needs mode trace", profiler.start, { weight = "calls" })
check.fails("missing/a.txt", profiler.start, { out = "missing/a.txt" })
check.equal(profiler.running(), false)

check.values(profiler.start { max_events = 1e3, out = { "a.txt", "b.json" } })(true)
check.values(profiler.start())(nil, "a profile is already running")
f()
profiler.pause() f() profiler.resume()
f()
check.equal(calls_of "f", 2)
profiler.reset()
f()
check.equal(profiler.running(), true)
profiler.stop()
f()
check.equal(calls_of "f", 1)
assert(io.open "a.txt"):close()
assert(io.open "b.json"):close()

check.values(profiler.dump "c.folded")(true)
check.equal(assert(io.open "c.folded"):read "a", profiler.folded())
check.equal(profiler.dump "c.unknown", nil)
check.fails("needs mode trace", profiler.folded, "calls")
check.fails("for weight", profiler.folded, "size")

profiler.start { mode = "sample" }
f()
check.equal(profiler.report().event_counts, nil)
check.equal(calls_of "f", nil)
