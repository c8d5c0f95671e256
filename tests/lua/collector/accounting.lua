-- test: no-stress
local check = require "check"

local function settled()
  collectgarbage()
  collectgarbage()
  return collectgarbage("count")
end

local function litter()
  local kept = {}
  for i = 1, 2000 do
    kept[i] = { i, x = function() return i end, coroutine.create(print), ("x"):rep(50 + i) }
  end
  return collectgarbage("count")
end

litter()
local before = settled()
assert(litter() > before + 2000)
assert(math.abs(settled() - before) < 1)

-- The count follows objects, not the pages that hold them.
collectgarbage("stop")
check.equal(collectgarbage("isrunning"), false)
before = collectgarbage("count")
local small = {}
local grown = (collectgarbage("count") - before) * 1024
assert(grown > 0 and grown < 256, grown)
collectgarbage("restart")

-- A stack shrinks again after deep recursion.
local function deep(n) return n > 0 and deep(n - 1) + 1 or 0 end
before = settled()
deep(50000)
for _ = 1, 10 do collectgarbage() end
assert(settled() < before + 100)
