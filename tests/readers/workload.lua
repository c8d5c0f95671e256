-- Known counts in every figure, under names that try to break out of each format.
local profiler = require "perilune.profiler"

local function fibonacci(n)
  return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end

local function allocate(size)
  local text = ("x"):rep(size)
  return text
end

local function spin(seconds)
  local stop = os.clock() + seconds
  repeat
    for _ = 1, 20000 do end local now = os.clock() -- </script><img src=x onerror=alert(1)>
  until now >= stop
end

local kept = {}
local function hoard()
  for i = 1, 100 do kept[i] = allocate(1000 + i) end
end

fibonacci(12)
hoard()
for i = 1, 50 do allocate(5000 + i) end
spin(0.3) -- A busy machine can hold up the ticker for a tenth of a second.
coroutine.wrap(function() spin(0.005) end)()

local ODD = "odd;\n\27[31m\0</script><img src=x>\"'\\&amp;\255 12"
profiler.zone(ODD, spin, 0.01)
assert(load("local spin = ... spin(0.01)", "=" .. ODD:gsub("%z", "")))(spin)
collectgarbage()
return kept
