-- Against the choice between an array and a dictionary, and the hint for `#`. Each case gets a
-- function that scales a count.
local cases = {}

function cases.cleared_list(scaled)
  local t, total = {}, 0
  for i = 1, 1000000 do t[i] = i end
  for i = 1, 1000000 do t[i] = nil end
  for i = 1, 50 do t["key" .. i] = i end
  for _ = 1, scaled(50000) do
    for _, value in pairs(t) do total = total + value end
  end
  return total
end

local function sets_of(keys)
  return function(scaled)
    local sets = {}
    for i = 1, scaled(1000000 // keys) do
      local set = {}
      for key = 1, keys do set[-i - key] = true end
      sets[i] = set
    end
    return #sets
  end
end
cases.sets_of_one = sets_of(1)
cases.sets_of_two = sets_of(2)

function cases.lists_of_one(scaled)
  local lists, makers = {}, {}
  -- Too many constructors for any to learn.
  for i = 1, 1000 do makers[i] = load("return {}") end
  for i = 1, scaled(1000000) do
    local list = i % 2 == 0 and makers[i % 1000 + 1]() or table.move({}, 1, 0, 1)
    list[1] = i
    lists[i] = list
  end
  return #lists
end

function cases.keys_come_and_go(scaled)
  local t = {}
  for i = 1, 1 << 19 do t[i] = i end
  for i = 1, scaled(300) do t[-i], t[1 - i] = true, nil end
  for i = 1, scaled(300) do t["k" .. i], t["k" .. i - 1] = true, nil end
  return #t
end

function cases.full_dictionary_churn(scaled)
  local t = {}
  for i = 1, scaled(600000) do t[i * 3], t[(i - 1000) * 3] = true, nil end
  return next(t) ~= nil
end

function cases.strided_keys(scaled)
  local total = 0
  for _, stride in ipairs { 16, 4096, 1 << 20, 1 << 32, (1 << 32) + 1, 1 << 44, 0.125, 1e17 } do
    local t = {}
    for i = 1, scaled(20000) do t[i * stride] = i end
    for _ = 1, 20 do
      for i = 1, scaled(20000) do total = total + t[i * stride] end
    end
  end
  return total
end

function cases.shallow_stack(scaled)
  local total = 0
  for _, stack in ipairs { {}, { a = 1, b = 2, c = 3 } } do
    for i = 1, 32 do stack[i] = i end
    for i = 32, 3, -1 do stack[i] = nil end
    for i = 1, scaled(1500000) do
      stack[#stack + 1] = i
      total = total + table.remove(stack)
    end
  end
  return total
end

function cases.items_beside_fields(scaled)
  local total = 0
  for _ = 1, scaled(200000) do
    local t = { a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9 }
    for i = 1, 12 do table.insert(t, i) end
    while #t > 0 do total = total + table.remove(t) end
  end
  return total
end

function cases.toggled_item(scaled)
  local t = {}
  t[4] = true
  for i = 1, scaled(10000000) do t[2] = i % 2 == 0 or nil end
  return t[2]
end

function cases.small_lists_out_of_order(scaled)
  local total = 0
  for i = 1, scaled(300000) do
    local backward, literal = {}, { [1] = i, [2] = i, [3] = i }
    for key = 7, 1, -1 do backward[key] = key end
    total = total + #backward + #literal
  end
  return total
end

function cases.lists_with_holes(scaled)
  local total = 0
  for _ = 1, scaled(5000) do
    local t = {}
    for i = 1, 1000 do t[i] = i % 3 ~= 0 or nil end
    total = total + #t
  end
  return total
end

function cases.jumping_length(scaled)
  local t, total = {}, 0
  for i = 1, 100000 do t[i] = i end
  for _ = 1, scaled(1000000) do
    t[100000], t[99999], t[99998] = nil, nil, nil
    total = total + #t
    t[100000], t[99999], t[99998] = 1, 1, 1
    total = total + #t
  end
  return total
end

function cases.first_key_again(scaled)
  local t, total = {}, 0
  for i = 1, 100 do t[-i] = i end
  for i = 1, scaled(1000000) do
    local key = next(t)
    t[key] = nil
    t[key] = i
    total = total + 1
  end
  return total
end

function cases.ordered_sorts(scaled)
  local count, total = scaled(100000), 0
  for _, item in ipairs {
    function(i) return i end, function(i) return -i end, function() return 1 end,
    function(i) return math.min(i, count - i) end,
    function(i) return i % 2 == 0 and i or i + 0.5 end,
  } do
    for _, order in ipairs { false, function(a, b) return a < b end } do
      local t = {}
      for i = 1, count do t[i] = item(i) end
      table.sort(t, order or nil)
      total = total + t[1]
    end
  end
  return total
end

return cases
