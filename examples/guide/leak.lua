-- A leak that its allocation site doesn't explain. Every order is made on one line, and three
-- places keep orders. Two of them let go again.
local bus = { topics = {} }
package.loaded.bus = bus

function bus.on(topic, listener)
  bus.topics[topic] = bus.topics[topic] or {}
  table.insert(bus.topics[topic], listener)
end

local Order = { __name = "Order" }

local function new_order(id)
  return setmetatable({ id = id, note = ("order %d "):format(id):rep(8), items = {} }, Order)
end

local recent, shipping = {}, {}

local function handle(id)
  local order = new_order(id)
  recent[id % 2000] = order
  shipping[id % 200] = coroutine.wrap(function() coroutine.yield(order.id) end)
  if id % 4 == 0 then
    bus.on("saved", function() order.saved = true end)
  end
end

for id = 1, tonumber(arg[1]) or 100000 do handle(id) end
print(("%d recent orders, and %d shipping"):format(#recent + 1, #shipping + 1))
