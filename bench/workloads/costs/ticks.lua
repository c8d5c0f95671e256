-- Prints the CPU time of all other threads, as a share of that of a busy program. Both come from
-- one run, so the machine's changes of speed hardly move it.
local machine = require "bench_machine"

local function work()
  local sum = 0
  for i = 1, 1000000 do sum = sum + i % 7 end
  return sum
end

local all, own = os.clock(), machine.thread_seconds()
repeat work() until machine.thread_seconds() - own >= 1
all, own = os.clock() - all, machine.thread_seconds() - own
print((all - own) / own)
