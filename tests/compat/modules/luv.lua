local uv = require "luv"

local server, received = uv.new_tcp(), {}
assert(server:bind("127.0.0.1", 0))
server:listen(1, function()
  local peer = uv.new_tcp()
  server:accept(peer)
  peer:read_start(function(_, data)
    received[#received + 1] = data
    if not data then
      peer:close()
      server:close()
    end
  end)
end)

-- Callbacks resume a coroutine, as event-loop libraries do.
coroutine.wrap(function()
  local self = coroutine.running()
  local function wake() assert(coroutine.resume(self)) end
  local client, timer = uv.new_tcp(), uv.new_timer()
  coroutine.yield(client:connect("127.0.0.1", server:getsockname().port, wake))
  coroutine.yield(client:write("before ", wake))
  coroutine.yield(timer:start(1, 0, wake))
  coroutine.yield(client:write("after", wake))
  client:close()
  timer:close()
end)()
uv.run()
print(table.concat(received))

-- A thread gets a state of its own, and its function as a dumped chunk.
local async
async = uv.new_async(function(value)
  print(value)
  async:close()
end)
uv.new_thread(function(handle, n) handle:send(("thread "):rep(n)) end, async, 2):join()
uv.run()
