local check = require "check"

local seen
local function body(fail)
  local a <close> = check.on_close(function(reason) seen = reason or "closed" end)
  if fail then error("reason", 0) end
  pcall(coroutine.yield)
end

local co = coroutine.create(body)
coroutine.resume(co)
check.values(coroutine.close(co))(true)
check.values(seen, coroutine.status(co))("closed", "dead")

-- A failed coroutine keeps its stack until it is closed; `wrap` closes it at once.
seen, co = nil, coroutine.create(body)
check.values(coroutine.resume(co, true))(false, "reason")
check.equal(seen, nil)
check.values(coroutine.close(co))(false, "reason")
check.equal(seen, "reason")
check.values(coroutine.close(co))(true)

seen = nil
check.fails("reason", coroutine.wrap(body), true)
check.equal(seen, "reason")

co = coroutine.create(function()
  local a <close> = check.on_close(coroutine.yield)
  coroutine.yield()
end)
coroutine.resume(co)
check.fails("yield across", function() assert(coroutine.close(co)) end)
