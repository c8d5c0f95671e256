-- Serves requests, and grows with every one.
local sessions = {}

local function open_session(request)
  sessions[request] = { history = ("."):rep(500) }
  return sessions[request]
end

local function serve(request)
  local page = ("<p>"):rep(2000)
  return #page + #open_session(request).history
end

local bytes = 0
for id = 1, 10000 do bytes = bytes + serve({ id = id }) end
collectgarbage()
print(bytes .. " bytes served")
