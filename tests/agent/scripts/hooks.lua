-- The program's own hooks hear what they would without a profile, however often it is sampled.
local t = require "support"
if t.is_jit then return end
local profiler = t.profiler

local function work()
  local total = 0
  for i = 1, 300 do
    total = total + #tostring(i)
    coroutine.wrap(function() coroutine.yield({ i }) end)()
  end
  return total
end

local function heard(mask, count)
  local events = {}
  local function hook(event, line)
    local key = event .. (line or "")
    events[key] = (events[key] or 0) + 1
  end
  for _ = 1, 30 do
    debug.sethook(hook, mask, count)
    work()
    debug.sethook()
    t.equal(debug.gethook(), nil)
    debug.sethook(hook, mask, count)
    local present, present_mask, present_count = debug.gethook()
    debug.sethook()
    t.equal(present, hook)
    t.equal(present_mask .. present_count, mask .. count)
  end
  local list = {}
  for key, times in pairs(events) do list[#list + 1] = key .. "=" .. times end
  table.sort(list)
  return table.concat(list, " ")
end

for _, setting in ipairs { { "l", 0 }, { "cr", 0 }, { "", 1000 }, { "crl", 100 } } do
  local unprofiled = heard(setting[1], setting[2])
  for _, mode in ipairs { "sample", "count" } do
    profiler.start { mode = mode, hz = 20000 }
    t.equal(heard(setting[1], setting[2]), unprofiled)
    profiler.stop()
  end
end

-- It is still sampled under a hook, and after a call that failed to set one.
profiler.start { mode = "sample" }
local function hooked() t.spin() end
debug.sethook(function() end, "", 1000)
t.until_sampled("hooked;support.spin", hooked)
debug.sethook()
t.fails("'sethook'", function() debug.sethook(print, {}) end)
local function unhooked() t.spin() end
t.until_sampled("unhooked;support.spin", unhooked)
local suspended = coroutine.create(function() coroutine.yield() end)
coroutine.resume(suspended)
t.spin(3000000)
t.equal(debug.gethook(suspended), nil)
