-- A closure keeps a variable of a coroutine that has been collected while suspended.
local check = require "check"

local weak = setmetatable({}, { __mode = "k" })
local accessors = {}
for i = 1, check.size(200, 10) do
  local co = coroutine.create(function()
    local value = { i }
    accessors[i] = function(new)
      value = new or value
      return value[1]
    end
    coroutine.yield()
  end)
  coroutine.resume(co)
  weak[co] = true
  collectgarbage("step")
  accessors[(i + 1) // 2]({ -((i + 1) // 2) })
end
collectgarbage()
collectgarbage()
check.equal(next(weak), nil)
for i, access in ipairs(accessors) do check.equal(math.abs(access()), i) end
