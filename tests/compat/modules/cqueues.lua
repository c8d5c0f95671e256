local cqueues, condition = require "cqueues", require "cqueues.condition"
local socket = require "cqueues.socket"

local queue, ready, log = cqueues.new(), condition.new(), {}
local near, far = socket.pair()
queue:wrap(function()
  for line in far:lines() do far:write(line:upper(), "\n") end
end)
queue:wrap(function()
  ready:wait()
  for _, word in ipairs { "one", "two" } do
    near:write(word, "\n")
    log[#log + 1] = near:read()
  end
  near:shutdown("w")
end)
queue:wrap(function()
  cqueues.sleep(0.01)
  ready:signal()
end)
assert(queue:loop())
print(table.concat(log, " "))

queue:wrap(function() error("inside", 0) end)
local ok, reason = queue:step()
print(ok, reason)
