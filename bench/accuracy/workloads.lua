-- Each workload is three phases that take roughly the same time, and are unlike in some way that
-- misleads profilers. `rounds` is how often they take turns: many turns make each of them short.
local function loop(steps)
  local x = 0
  for i = 1, steps do x = x * 0.5 + i % 7 end
  return x
end

local function add(a, b) return a + b end
local function tiny_calls(count)
  local x = 0
  for i = 1, count do x = add(x, i) end
  return x
end

local function builtin_calls(count)
  local x, floor, byte = 0, math.floor, string.byte
  for i = 1, count do x = x + floor(i / 3) + byte("abc", 2) end
  return x
end

local unsorted = {}
for i = 1, 20000 do unsorted[i] = (i * 7919) % 20011 end
local function sort(count, order)
  local copy = {}
  for i = 1, count do copy[i] = unsorted[i] end
  table.sort(copy, order)
end

local text = ("the quick brown fox jumps over the lazy dog "):rep(2000)

local function allocate(count)
  local last
  for i = 1, count do last = { i, { x = i } } end
  return last
end

local function strings(count)
  local last
  for i = 1, count do last = "key " .. i end
  return last
end

local function generator(steps_per_item)
  return coroutine.wrap(function()
    while true do coroutine.yield(loop(steps_per_item)) end
  end)
end
local quick_items, slow_items = generator(0), generator(2000)
local function drain(items, count)
  for _ = 1, count do items() end
end

-- 5.1 and LuaJIT allow fewer calls.
local deepest = _VERSION == "Lua 5.1" and 5000 or 20000
local function descend(depth, steps)
  if depth == 0 then return loop(steps) end
  return descend(depth - 1, steps) + 1
end

local function fail(depth)
  if depth == 0 then error(depth) end
  fail(depth - 1)
end

-- Only the workloads that wait need it.
local has_socket, socket = pcall(require, "socket")
local now, sleep = has_socket and socket.gettime, has_socket and socket.sleep

-- Spins until the clock is at this fraction of a period of the default ticker.
local function spin_to(fraction)
  local deadline = (math.floor(now() * 999 - fraction) + 1 + fraction) / 999
  repeat loop(100) until now() >= deadline
end

return {
  { name = "tiny calls", rounds = 20,
    function() tiny_calls(600000) end,
    function() loop(1200000) end,
    function() builtin_calls(250000) end },
  { name = "call-free loops", rounds = 20,
    function() loop(500000) end,
    function() local t = unsorted for _ = 1, 100 do for i = 1, #t do t[i] = t[i] + 0 end end end,
    function() local n = 0 while n < 2000000 do n = n + 1 end end },
  { name = "long C calls", rounds = 20,
    function() for _ = 1, 3 do sort(20000) end end,
    function() for _ = 1, 3 do text:gsub("%w+", "<%0>") end end,
    function() loop(1000000) end },
  { name = "callbacks from C", rounds = 20,
    function() sort(12000, function(a, b) return a > b end) end,
    function() for _ = 1, 3 do text:gsub("%w+", string.upper) end end,
    function() loop(1000000) end },
  { name = "allocation", rounds = 20,
    function() allocate(150000) end,
    function() strings(80000) end,
    function() loop(1000000) end },
  { name = "coroutines", rounds = 20,
    function() drain(quick_items, 80000) end,
    function() drain(slow_items, 500) end,
    function() loop(1000000) end },
  { name = "blocking", rounds = 200, waits = true,
    function() sleep(0.001) end,
    function() loop(100000) end,
    function() sleep(0.0003) end },
  { name = "periodic work", rounds = 500, waits = true,
    function() spin_to(0.2) end,
    function() spin_to(0.5) end,
    function() spin_to(1) end },
  { name = "deep recursion", rounds = 20,
    function() descend(deepest, 1000000) end,
    function() for _ = 1, 1000 do descend(400, 0) end end,
    function() loop(1000000) end },
  { name = "errors", rounds = 20,
    function() for _ = 1, 30000 do pcall(fail, 10) end end,
    function() for _ = 1, 200000 do pcall(add, 1, 2) end end,
    function() loop(1000000) end },
}
