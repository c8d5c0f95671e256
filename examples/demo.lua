-- A day in a small shop: orders arrive as text, and are parsed, routed and summed up.
-- It has what a profiler should show: recursion, C functions, coroutines, zones and garbage.
local profiler = require "perilune.profiler"

local DAYS = tonumber(arg and arg[1]) or 24
local ORDERS_PER_DAY = 1500
local CITY_SIZE = 28
local PRODUCTS = { "tea", "coffee", "rye bread", "olives", "honey", "figs", "walnuts", "lemons" }

local function encode(value)
  if type(value) == "string" then return string.format("%q", value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for i, item in ipairs(value) do parts[i] = encode(item) end
  return "(" .. table.concat(parts, " ") .. ")"
end

local function random_order()
  local items = {}
  for i = 1, math.random(6) do
    items[i] = { PRODUCTS[math.random(#PRODUCTS)], math.random(9), math.random(50, 900) }
  end
  return { math.random(CITY_SIZE), math.random(CITY_SIZE), items }
end

local function receive_orders()
  for _ = 1, ORDERS_PER_DAY do coroutine.yield(encode(random_order())) end
end

local Parser = {}
Parser.__index = Parser

function Parser:accept(pattern)
  local token, after = self.text:match(pattern, self.position)
  if token then self.position = after end
  return token
end

function Parser:list()
  local list = {}
  while not self:accept("^ *(%))()") do list[#list + 1] = self:value() end
  return list
end

function Parser:value()
  if self:accept("^ *(%()()") then return self:list() end
  return self:accept('^ *"([^"]*)"()') or tonumber(self:accept("^ *(%d+)()"))
end

local function parse_orders()
  local orders = {}
  for text in coroutine.wrap(receive_orders) do
    local x, y, items = table.unpack(setmetatable({ text = text, position = 1 }, Parser):value())
    orders[#orders + 1] = { x = x, y = y, items = items }
  end
  return orders
end

local function distance(from, to)
  return math.abs(from.x - to.x) + math.abs(from.y - to.y)
end

local function take_nearest(stops, here)
  local nearest, least = 1, math.huge
  for i, stop in ipairs(stops) do
    local length = distance(here, stop)
    if length < least then nearest, least = i, length end
  end
  return table.remove(stops, nearest), least
end

local function drive(stops)
  local here, driven = { x = 1, y = 1 }, 0
  while #stops > 0 do
    local stop, length = take_nearest(stops, here)
    here, driven = stop, driven + length
  end
  return driven
end

local function plan_routes(orders)
  local driven = 0
  for first = 1, #orders, 250 do
    driven = driven + drive(table.move(orders, first, first + 249, 1, {}))
  end
  return driven
end

local function price(order)
  local cents = 0
  for _, item in ipairs(order.items) do cents = cents + item[2] * item[3] end
  return cents
end

local function is_dearer(a, b) return price(a) > price(b) end

local function write_invoices(orders)
  table.sort(orders, is_dearer)
  local text = ""
  for i, order in ipairs(orders) do
    text = text .. string.format("%4d  %8.2f\n", i, price(order) / 100)
  end
  return text
end

local function run_day()
  local orders = profiler.zone("intake", parse_orders)
  local driven = profiler.zone("delivery", plan_routes, orders)
  return driven, #profiler.zone("billing", write_invoices, orders)
end

math.randomseed(1)
local blocks, bytes = 0, 0
for _ = 1, DAYS do
  local driven, written = run_day()
  blocks, bytes = blocks + driven, bytes + written
end
print(("%d orders: drove %d blocks, wrote %d bytes"):format(DAYS * ORDERS_PER_DAY, blocks, bytes))
