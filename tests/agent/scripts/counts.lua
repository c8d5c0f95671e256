-- Mode count has every call, by its caller.
local t = require "support"
if t.is_jit then return end
local profiler = t.profiler

local function leaf() end
local function tail() return leaf() end
local function twice() leaf() tail() end
local function body() while true do coroutine.yield(leaf()) end end
local made_before = coroutine.wrap(body)
made_before()

profiler.start { mode = "count", hz = 20000 }
local made_after = coroutine.wrap(body)
for i = 1, 20000 do
  twice()
  made_before()
  made_after()
  pcall(error, i)
  local function fresh() return i end
  fresh()
end
-- A hook of the program's takes nothing away.
debug.sethook(function() end, "", 100)
for _ = 1, 1000 do leaf() end
debug.sethook()
leaf()
profiler.stop()

for name, calls in pairs {
  leaf = 81001, tail = 20000, twice = 20000, fresh = 20000, body = 1, error = 20000,
  ["coroutine.wrap function"] = 40000, ["coroutine.yield"] = 40000,
} do
  t.equal(name .. " " .. t.row(name).calls, name .. " " .. calls)
end
t.equal(t.row "fresh".closures_created == nil, t.is_agent)
t.equal(profiler.report().event_counts.runtime_error == nil, t.is_agent)

assert(profiler.dump "calls.callgrind")
local graph = assert(io.open "calls.callgrind"):read "*a"
t.equal(select(2, graph:gsub("\ncalls=20000 ", "")), 7)
