local check = require "check"

local yield = coroutine.yield

local run = coroutine.wrap(function()
  local sum = 0
  for value in function() return yield("next") end do sum = sum + value end
  for value in yield, "direct" do sum = sum + value end
  for _, value in pairs(setmetatable({}, { __pairs = function() return next, yield() end })) do
    sum = sum + value
  end
  return sum
end)
check.values(run(), run(1), run(nil), run(2))("next", "next", "direct", "direct", 2)
run(nil)
check.equal(run({ 4 }), 7)

run = coroutine.wrap(function()
  return xpcall(function()
    check.values(pcall(function() error(yield(1), 0) end))(false, "inner")
    error(yield(2), 0)
  end, function(message) return message .. " handled" end)
end)
check.values(run(), run("inner"), run("outer"))(1, 2, false, "outer handled")

local function cannot_yield(action, ...)
  check.fails("attempt to yield across a C-call boundary", coroutine.wrap(action), ...)
end
cannot_yield(table.sort, { 1, 2, 3 }, function() yield() end)
cannot_yield(string.gsub, "a", ".", function() yield() end)
cannot_yield(tostring, setmetatable({}, { __tostring = function() yield() end }))
cannot_yield(function()
  for _ in ipairs(setmetatable({}, { __index = function() yield() end })) do end
end)

-- A coroutine inside such a callback may yield, and the outer one may again afterwards.
run = coroutine.wrap(function()
  local text = ("a"):gsub(".", function()
    assert(not coroutine.isyieldable())
    return coroutine.wrap(function() yield("b") end)()
  end)
  pcall(string.gsub, "a", ".", error)
  yield(text)
end)
check.equal(run(), "b")
