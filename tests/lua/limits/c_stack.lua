-- test: no-stress
local check = require "check"

local function through_gsub() return (("a"):gsub(".", through_gsub)) end
check.fails("stack overflow", through_gsub)

local function through_resume() return coroutine.wrap(through_resume)() end
check.fails("C stack overflow", through_resume)

local function after_error()
  pcall(error)
  return coroutine.wrap(after_error)()
end
check.fails("C stack overflow", after_error)

-- Each level adds its position to the message, so this has to end early.
local levels = 0
local function through_pcall()
  levels = levels + 1
  assert(pcall(through_pcall))
end
check.fails("C stack overflow", through_pcall)
assert(levels > 180 and levels <= 200)
check.equal(xpcall(through_pcall, through_pcall), false)
levels = 0
check.fails("C stack overflow", through_pcall)
assert(levels > 180)

local function nested(n) return n == 0 and 0 or coroutine.wrap(nested)(n - 1) + 1 end
check.equal(nested(150), 150)

-- Closing a chain of coroutines, each from the one before.
local last
for _ = 1, 1000 do
  local previous = last
  last = coroutine.create(function()
    local _ <close> = check.on_close(function()
      if previous then assert(coroutine.close(previous)) end
    end)
    coroutine.yield()
  end)
  coroutine.resume(last)
end
check.fails("C stack overflow", function() assert(coroutine.close(last)) end)

local loop = {}
setmetatable(loop, { __index = loop, __newindex = loop })
check.fails("'__index' chain too long", function() return loop.x end)
check.fails("'__newindex' chain too long", function() loop.x = 1 end)
check.fails("pattern too complex", string.match, ("a"):rep(300000), (".?"):rep(300000))
