-- The module for other Lua VMs has every function of the real one.
local check = require "check"
local real = require "perilune.profiler"
local stand_in = dofile((arg[0]:gsub("tests/introspection/.*", "lua/perilune/profiler.lua")))

for name in pairs(real) do check.equal(name .. " " .. type(stand_in[name]), name .. " function") end
check.equal(stand_in.start(), nil)
check.equal(stand_in.running(), false)
check.values(stand_in.zone("z", math.max, 1, 2))(2)
do local _ <close> = stand_in.zone("z") end
check.values(stand_in.stop(), stand_in.flush())(real.stop(), real.flush())
for _, query in ipairs { "report", "flame_tree", "last_frame" } do
  for field, value in pairs(real[query]()) do
    check.equal(field .. " " .. type(stand_in[query]()[field]), field .. " " .. type(value))
  end
end
