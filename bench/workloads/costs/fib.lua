-- Prints the CPU nanoseconds that a call of a naive fib takes, and those of a clock read.
local machine = require "bench_machine"

local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local function calls_of(n)
  local calls, before = 1, 1
  for _ = 2, n do calls, before = calls + before + 1, calls end
  return calls
end

local function nanoseconds_each(count, work, argument)
  local start = os.clock()
  work(argument)
  return (os.clock() - start) / count * 1e9
end

local n, reads = tonumber(arg[1]) or 32, 1000000
print(nanoseconds_each(calls_of(n), fib, n), nanoseconds_each(reads, machine.read_clocks, reads))
