-- A zone is a frame for as long as its call, however that ends.
local t = require "support"
local profiler, spin = t.profiler, t.spin
profiler.start { mode = "sample" }

local function work() spin() end
t.until_sampled("outer;inner;work;support.spin\n",
  function() profiler.zone("outer", profiler.zone, "inner", work) end)
t.equal(select("#", profiler.zone("z", function(...) return ... end, 1, nil, nil)), 3)

-- It belongs to its coroutine, and lasts across a yield.
profiler.reset()
local request = coroutine.wrap(function()
  profiler.zone("request", function() while true do coroutine.yield() work() end end)
end)
local function elsewhere() spin() end
t.until_sampled("request;<anonymous>;work;", request)
t.until_sampled("elsewhere;", elsewhere)
t.equal(t.stacks():find "request[^\n]*elsewhere", nil)

profiler.reset()
local function afterwards() spin() end
t.until_sampled("afterwards;", function()
  for _ = 1, 300 do t.fails("boom", profiler.zone, "failed", error, "boom") end
  afterwards()
end)
t.equal(t.stacks():find "failed[^\n]*afterwards", nil)
for _, note in ipairs(profiler.report().notes) do t.equal(note.level, "note") end
