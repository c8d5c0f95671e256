-- Holds a heap of so many megabytes and runs Lua, while perilune-attach comes with these arguments.
-- Prints the longest that it stood still, in milliseconds.
--
--   attached.lua MEGABYTES PERILUNE_ATTACH [ARGUMENT...]
local uv = require "luv"

local kept, parked = {}, {}
while collectgarbage("count") < tonumber(arg[1]) * 1024 do
  local group = {}
  for i = 1, 1000 do group[i] = { id = i, #kept } end
  kept[#kept + 1] = group
end
for i = 1, 100 do
  parked[i] = coroutine.wrap(function() coroutine.yield() end)
  parked[i]()
end
collectgarbage("stop")

local done = os.tmpname()
os.remove(done)
local command = table.concat(arg, " ", 2)
local script = "done=%s; (%s %d >/dev/null; echo $? >$done.part; mv $done.part $done) &"
assert(os.execute(script:format(done, command, uv.os_getpid())))
local longest, last = 0, uv.hrtime()
repeat
  for _ = 1, 1000 do
    local now = uv.hrtime()
    longest, last = math.max(longest, now - last), now
  end
until uv.fs_access(done, "r")
local status = assert(io.open(done)):read("n")
os.remove(done)
assert(status == 0 and #kept + #parked > 0)
print(longest / 1e6)
