-- Prints the share of a core that the process takes while it waits in a C call, and the share of
-- that wait which the profile charges to the call.
local SECONDS = 3
local profiler = require "perilune.profiler"

local sleeper = assert(io.popen("sleep " .. SECONDS))
local before = os.clock()
sleeper:read("a")
local cpu = os.clock() - before

local charged = 0
for _, row in ipairs(profiler.report().functions) do
  if row.name == "file:read" then charged = (row.self_ns or 0) / 1e9 end
end
print(cpu / SECONDS, charged / SECONDS)
