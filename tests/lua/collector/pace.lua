-- test: no-stress
-- Every way to make garbage also drives the collector.
local check = require "check"

local function nothing() end
local function index_nil(argument) return argument.field end
local makers = {
  function() return {} end,
  function(i) return { x = i, i } end,
  function(i) return function() return i end end,
  function(i) return "a" .. i end,
  function(i) return tostring(i + 0.5) end,
  function(i) return ("x"):rep(100) end,
  function() return coroutine.create(nothing) end,
  function() return load("return 1") end,
  function(i) return pcall(function() return i.x end) end,
  function() return pcall(index_nil) end,
  function() return xpcall(index_nil, nothing) end,
  function() return load("this is no chunk, and its message is long") end,
}
for _, mode in ipairs { "incremental", "generational" } do
  collectgarbage(mode)
  for index, make in ipairs(makers) do
    collectgarbage()
    local collected, turns = false, 0
    setmetatable({}, { __gc = function() collected = true end })
    repeat
      turns = turns + 1
      make(turns)
    until collected or turns == 1000000
    assert(collected, index)
  end
end

check.equal(collectgarbage("incremental"), "generational")
check.equal(collectgarbage("generational"), "incremental")
collectgarbage("incremental")
local steps = 0
repeat steps = steps + 1 until collectgarbage("step") or steps == 100000
assert(steps < 100000)
