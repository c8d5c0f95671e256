-- Prints how many calls a naive fib makes, and the CPU nanoseconds that each takes.
local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local n = tonumber(arg[1]) or 32
local start = os.clock()
local result = fib(n)
local seconds = os.clock() - start
local calls = 2 * (result + fib(n - 1)) - 1
print(calls, seconds / calls * 1e9)
