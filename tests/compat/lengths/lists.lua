-- Usage: INTERPRETER lists.lua [MOST_ITEMS]
--
-- Prints `#t` for every list of up to MOST_ITEMS items with holes, made in each of many ways, and
-- for random longer ones. Each line names a way and a size, and has the lengths in order.
local probe = require "length_probe"
local createtable, rawseti = probe.createtable, probe.rawseti

local most_items = math.tointeger(arg[1] or 12)

local function assign(t, key, value) t[key] = value end

-- In `present`, bit 0 stands for the key 1.
local function item(present, key) return present >> (key - 1) & 1 == 1 and key or nil end

local function fill(t, store, size, present)
  for key = 1, size do store(t, key, item(present, key)) end
  return #t
end

local function clear(t, size, present)
  for key = 1, size do
    if not item(present, key) then t[key] = nil end
  end
  return #t
end

local function filled(t, store, size)
  for key = 1, size do store(t, key, key) end
  return t
end

local function items(size, present, key)
  key = key or 1
  if key <= size then return item(present, key), items(size, present, key + 1) end
end

local ways = {}
local function way(name, measure) ways[#ways + 1] = { name = name, measure = measure } end

for _, entry in ipairs {
  { "assignment", assign }, { "rawset", rawset }, { "lua_rawseti", rawseti },
  { "float keys", function(t, key, value) t[key + 0.0] = value end },
} do
  local name, store = entry[1], entry[2]
  way(name, function(size, present) return fill({}, store, size, present) end)
  way(name .. ", cleared", function(size, present)
    return clear(filled({}, store, size), size, present)
  end)
end

for _, room in ipairs { { 1, 0 }, { 3, 0 }, { 4, 0 }, { 7, 1 }, { 16, 0 }, { 0, 3 }, { 2, 8 } } do
  local name = ("lua_createtable(%d, %d)"):format(room[1], room[2])
  way(name, function(size, present)
    return fill(createtable(room[1], room[2]), rawseti, size, present)
  end)
  way(name .. ", cleared", function(size, present)
    return clear(filled(createtable(room[1], room[2]), rawseti, size), size, present)
  end)
end

for _, entry in ipairs {
  { "one field", function() return { a = 1 } end },
  { "three fields", function() return { a = 1, b = 2, c = 3 } end },
  { "five fields", function() return { a = 1, b = 2, c = 3, d = 4, e = 5 } end },
  { "the key 0", function() return { [0] = 0 } end },
  { "three items", function() return { 1, 2, 3 } end },
} do
  way(entry[1], function(size, present) return fill(entry[2](), assign, size, present) end)
end

for _, entry in ipairs {
  { "table.insert", function(t, _, value) table.insert(t, value) end },
  { "t[#t + 1]", function(t, _, value) t[#t + 1] = value end },
} do
  way(entry[1] .. ", cleared", function(size, present)
    return clear(filled({}, entry[2], size), size, present)
  end)
end

way("backward", function(size, present)
  local t = {}
  for key = size, 1, -1 do t[key] = item(present, key) end
  return #t
end)
way("varargs", function(size, present) return #{ items(size, present) } end)
way("table.pack", function(size, present) return #table.pack(items(size, present)) end)
way("table.move", function(size, present)
  return #table.move({ items(size, present) }, 1, size, 1, {})
end)
way("pairs copy", function(size, present)
  local copy = {}
  for key, value in pairs { items(size, present) } do copy[key] = value end
  return #copy
end)
way("measured while filled", function(size, present)
  local t, sum = {}, 0
  for key = 1, size do
    t[key] = item(present, key)
    sum = sum * 3 + #t
  end
  return sum
end)
way("measured while cleared", function(size, present)
  local t, sum = filled({}, assign, size), 0
  for key = size, 1, -1 do
    t[key] = item(present, key)
    sum = sum * 3 + #t
  end
  return sum
end)

for _, each in ipairs(ways) do
  for size = 1, most_items do
    local lengths = {}
    for present = 0, (1 << size) - 1 do lengths[present + 1] = each.measure(size, present) end
    print(each.name, size, table.concat(lengths, " "))
  end
end

local state = 1
local function random(limit)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % limit + 1
end

for _, one_in in ipairs { 2, 3, 10, 100 } do
  local lengths = {}
  for _ = 1, 20 * most_items do
    local size, with_holes, cleared = random(600), {}, {}
    for key = 1, size do
      with_holes[key], cleared[key] = random(one_in) > 1 or nil, true
    end
    for key = 1, size do cleared[key] = with_holes[key] end
    lengths[#lengths + 1] = #with_holes .. "/" .. #cleared
  end
  print("long, with a hole in " .. one_in, table.concat(lengths, " "))
end
