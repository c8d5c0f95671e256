-- Deep coroutines that resume each other cost no more to read than a few of them would.
local t = require "support"
local profiler = t.profiler
if not t.is_agent then return end
profiler.start { mode = "sample" }

local function descend(depth, action)
  if depth == 0 then action() else descend(depth - 1, action) end
end
local function resume(body) coroutine.wrap(body)() end

local stack
local function at_bottom() t.spin() end
local function innermost()
  descend(500, function()
    stack = t.until_sampled("at_bottom;", at_bottom):match "[^\n]*at_bottom;"
  end)
end
local function between(left)
  local function go_on() between(left - 1) end
  descend(500, function() resume(left == 0 and innermost or go_on) end)
end
local function shallow()
  resume(function() profiler.zone("request", function() between(5) end) end)
end
local function outermost()
  descend(500, function() resume(shallow) end)
end
outermost()

for _, kept in ipairs { ";outermost;", ";shallow;", ";request;", ";innermost;" } do
  t.contains(stack, kept)
end
t.equal(stack:find("between", 1, true), nil)
t.equal(stack:find("(truncated);(truncated)", 1, true), nil)
