-- Caches and layouts keep nothing alive.
local check = require "check"

local alive = setmetatable({}, { __mode = "k" })
local function use(object)
  object.added = object.inherited
  return object:method()
end

local function exercise()
  local class = { inherited = {}, method = function() return alive end }
  local events = { __index = class }
  for _ = 1, 5 do
    local object = setmetatable({}, events)
    use(object)
    alive[object] = true
  end
  alive[class], alive[events], alive[class.inherited], alive[class.method] = 1, 2, 3, 4
end
exercise()
collectgarbage()
check.equal(next(alive), nil)

-- Neither do the layouts of tables whose keys came from data.
local function churn(round)
  for i = 1, check.size(5000) do
    local t = {}
    t[round .. "a" .. i], t[round .. "b" .. i] = 1, 2
    t.x = 3
  end
  for _ = 1, 4 do collectgarbage() end
  return collectgarbage("count")
end
local before = churn(1)
churn(2)
assert(churn(3) < before + 100)
