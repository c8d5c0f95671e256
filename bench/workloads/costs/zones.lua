-- Prints the CPU nanoseconds that a zone adds to a call: as a variable, around a function, and
-- around one that gives it a text.
local profiler = require "perilune.profiler"
local zone, zone_text = profiler.zone, profiler.zone_text
local RUNS = 2000000

local function plain() end
local function described() zone_text("GET /cart/17") end

local function cost(run)
  local began = os.clock()
  for _ = 1, RUNS do run() end
  return (os.clock() - began) * 1e9 / RUNS
end

local call = cost(function() plain() end)
print(cost(function() local _ <close> = zone("request") plain() end) - call,
  cost(function() zone("request", plain) end) - call,
  cost(function() zone("request", described) end) - call)
