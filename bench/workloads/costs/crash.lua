--   crash.lua run SECONDS    records its age as a metric, and kills itself at that age
--   crash.lua read FOLDER    prints the last age that reached the recording
if arg[1] == "read" then
  local age = 0
  local capture = assert(require("perilune.capture").open(arg[2]))
  for frame in capture:frames() do age = frame.metrics.age or age end
  return print(age)
end

local uv, profiler = require "luv", require "perilune.profiler"
local began = uv.hrtime()
repeat
  uv.sleep(10)
  local age = (uv.hrtime() - began) / 1e9
  profiler.metric("age", age)
  profiler.frame_mark()
until age >= tonumber(arg[2])
uv.kill(uv.os_getpid(), "sigkill")
