-- Against pages of one size, and the guess that old objects stay as they are.
local cases = {}

local function sizes_in_turn(count, first, step)
  return function(scaled)
    local kept = {}
    for size = first, first + 11 * step, step do
      local batch, padding = {}, ("x"):rep(size - 8)
      for i = 1, scaled(count) do batch[i] = padding .. 10000000 + i end
      for i = 1, #batch, 20 do kept[#kept + 1] = batch[i] end
    end
    return #kept
  end
end
cases.growing_strings = sizes_in_turn(100000, 48, 36)
cases.shrinking_strings = sizes_in_turn(100000, 444, -36)
cases.growing_long_strings = sizes_in_turn(20000, 600, 300)

local function steps_beside(make)
  return function(scaled)
    collectgarbage("generational")
    local old = {}
    for i = 1, 200000 do old[i] = make() end
    collectgarbage()
    for _ = 1, scaled(2000) do collectgarbage("step") end
    return #old
  end
end
local finalized = { __gc = function() end }
cases.old_finalizers = steps_beside(function() return setmetatable({}, finalized) end)
cases.old_weak_tables = steps_beside(function() return setmetatable({}, { __mode = "k" }) end)

function cases.old_coroutines(scaled)
  collectgarbage("generational")
  local old = {}
  for i = 1, 20000 do
    old[i] = coroutine.wrap(function() coroutine.yield() end)
    old[i]()
  end
  collectgarbage()
  for _ = 1, scaled(200) do collectgarbage("step") end
  return #old
end

function cases.empty_steps(scaled)
  for _ = 1, scaled(1000000) do collectgarbage("step") end
  return true
end

function cases.full_collections(scaled)
  for _ = 1, scaled(20000) do collectgarbage() end
  return true
end

function cases.ring_of_young(scaled)
  local ring = {}
  for i = 1, scaled(5000000) do ring[i % 200000 + 1] = { i } end
  return #ring
end

function cases.short_finalized(scaled)
  for _ = 1, scaled(1000000) do setmetatable({}, finalized) end
  return true
end

function cases.weak_cache(scaled)
  local cache, keys = setmetatable({}, { __mode = "k" }), {}
  for i = 1, scaled(2000000) do
    local key = {}
    keys[i % 50000 + 1], cache[key] = key, { key }
  end
  return #keys
end

function cases.shuffled_ephemerons(scaled)
  local count = scaled(4000)
  local chain, keys = setmetatable({}, { __mode = "k" }), {}
  for i = 1, count + 1 do keys[i] = {} end
  for i = 1, count do
    local link = i * 1733 % count + 1
    chain[keys[link]] = keys[link + 1]
  end
  for i = 2, count + 1 do keys[i] = nil end
  for _ = 1, 5 do collectgarbage() end
  return next(chain) ~= nil and #keys
end

function cases.stack_grows_and_shrinks(scaled)
  local function deep(n) return n > 0 and deep(n - 1) + 1 or 0 end
  local total = 0
  for _ = 1, scaled(100) do
    total = total + deep(100000)
    collectgarbage()
  end
  return total
end

function cases.short_strings(scaled)
  local kept = {}
  for i = 1, scaled(1100000) do kept[i] = "s" .. i end
  return #kept
end

function cases.growing_string(scaled)
  local text, piece = "", ("x"):rep(20000)
  for _ = 1, scaled(300) do text = text .. piece end
  return #text
end

return cases
