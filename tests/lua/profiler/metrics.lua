-- Metrics and frames, as a script sees them.
local check = require "check"
local found, profiler = pcall(require, "perilune.profiler")
if not found then return end

local function metric(name)
  for _, row in ipairs(profiler.report().metrics or {}) do
    if row.name == name then return row end
  end
end

if not profiler.running() then
  profiler.metric("ignored", 1)
  profiler.frame_mark()
  check.equal(profiler.last_frame().duration_ns, 0)
end
profiler.metric_unit("speed", "tok/s")
profiler.start()
profiler.reset()

-- Without any mark.
profiler.metric("loss", 9)
check.equal(metric("loss").last, 9.0)
check.equal(metric("ignored"), nil)

for step = 1, 4 do
  profiler.metric("loss", 100)
  profiler.metric("loss", step)
  if step % 2 == 1 then profiler.metric("speed", step * 10) end
  profiler.frame_mark()
end

local report = profiler.report()
check.equal(report.frames.count, 4)
check.values(report.metrics[1].name, report.metrics[2].name)("loss", "speed")
local loss, speed = metric("loss"), metric("speed")
check.values(loss.count, loss.last, loss.min, loss.max, loss.mean)(4, 4.0, 1.0, 4.0, 2.5)
check.values(speed.count, speed.unit)(2, "tok/s")

local last = profiler.last_frame()
check.values(last.index, last.metrics.loss)(4, 4.0)
check.equal(last.metrics.speed, nil)

local kept = profiler.zone("physics", string.rep, "x", 10000)
profiler.frame_mark()
last = profiler.last_frame()
assert(last.alloc_bytes >= #kept and last.duration_ns > 0)
assert(report.mode == "metrics" or last.zones.physics <= last.duration_ns)

check.fails("number expected", profiler.metric, "loss", "low")
