local check = require "check"

local function pausing(name) return check.on_close(function() coroutine.yield(name) end) end

local run = coroutine.wrap(function(...)
  local a <close> = pausing "a"
  local b <close> = pausing "b"
  return ...
end)
check.values(run(1, nil, 3, nil))("b")
check.values(run("ignored", "too"))("a")
check.values(run())(1, nil, 3, nil)

run = coroutine.wrap(function()
  return pcall(function()
    local a <close> = pausing "a"
    local b <close> = pausing "b"
    error("reason", 0)
  end)
end)
check.values(run(), run(), run())("b", "a", false, "reason")

run = coroutine.wrap(function()
  do local a <close> = pausing "block" end
  for _ in next, { 1 }, nil, pausing "loop" do end
  return "end"
end)
check.values(run(), run(), run())("block", "loop", "end")
