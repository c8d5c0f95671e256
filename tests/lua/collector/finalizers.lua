local check = require "check"

local order = {}
local events = { __gc = function(object) order[#order + 1] = object.id end }
do
  local objects = { { id = 1 }, { id = 2 }, { id = 3 } }
  for _, i in ipairs { 2, 1, 3 } do setmetatable(objects[i], events) end
end
collectgarbage()
check.equal(table.concat(order), "312")

-- Only a `__gc` that is there when the metatable is set counts.
local late = {}
local object = setmetatable({ id = "late" }, late)
late.__gc, object = events.__gc, nil
collectgarbage()
check.equal(#order, 3)

-- A resurrected object is whole. It has left weak values, but not yet weak keys.
local values, keys = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })
local revived, runs = nil, 0
object = setmetatable({ child = { "intact" } }, { __gc = function(self)
  revived, runs = self, runs + 1
end })
values[1], keys[object], object = object, { "note" }, nil
collectgarbage()
check.values(revived.child[1], values[1], keys[revived][1])("intact", nil, "note")
setmetatable(revived, getmetatable(revived))
revived = nil
collectgarbage()
revived = nil
collectgarbage()
check.values(runs, next(keys))(2, nil)

local inside
setmetatable({}, { __gc = function() inside = table.pack(collectgarbage()) end })
setmetatable({}, { __gc = function() error("only a warning") end })
setmetatable({}, { __gc = function() coroutine.yield() end })
setmetatable({}, { __gc = true })
check.values(coroutine.wrap(function() return collectgarbage() end)())(0)
check.values(inside.n, inside[1])(1, nil)
