local socket, mime = require "socket", require "mime"

local server = assert(socket.bind("127.0.0.1", 0))
local client = assert(socket.connect("127.0.0.1", (select(2, server:getsockname()))))
local peer = assert(server:accept())
assert(client:send("line\n" .. ("x"):rep(20000)))
assert(socket.select({ peer }, nil, 60)[1] == peer)
print(peer:receive(), #peer:receive(20000))
client:close()
print(peer:receive())

-- `protect` uses continuations, so that its function may yield.
local run = coroutine.wrap(socket.protect(function()
  socket.try(nil, coroutine.yield("paused"))
end))
print(run(), run("failed"))
print(mime.unb64((mime.b64("round trip"))))
