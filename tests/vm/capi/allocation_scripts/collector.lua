local weak = setmetatable({}, { __mode = "k" })
local events = { __gc = function(object) weak[object] = { object } end }
local key = {}
local first = key
for _ = 1, 10 do
  weak[key] = setmetatable({}, events)
  key = weak[key]
end
collectgarbage("step")
collectgarbage()
assert(weak[first])
for _ = 1, 3 do setmetatable({ ("x"):rep(100) }, events) end
collectgarbage()
return "done"
