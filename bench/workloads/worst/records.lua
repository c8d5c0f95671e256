-- Against shapes, the slots that instructions cache, and what constructors learn.
local cases = {}

local function setters(count)
  local list = {}
  for i = 1, count do list[i] = load(("local t = ... t.field%d = true"):format(i)) end
  return list
end

local function enlarge(t)
  t.a, t.b, t.c, t.d, t.e, t.f, t.g, t.h, t.i, t.j = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1
  t.k, t.l, t.m, t.n, t.o, t.p, t.q, t.r, t.s, t.t = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1
  for i = 1, 8 do t[i] = i end
end

function cases.large_then_empty(scaled)
  local kept = {}
  for i = 1, scaled(1000000) do
    kept[i] = {}
    if i <= 10 then enlarge(kept[i]) end
  end
  return #kept
end

function cases.only_the_empty_survive(scaled)
  local kept = {}
  for i = 1, scaled(1000000) do
    local t = {}
    if i % 4 == 0 then kept[#kept + 1] = t else enlarge(t) end
  end
  return #kept
end

local function random_layouts(keep_one_in)
  return function(scaled)
    local set, kept, state = setters(30), {}, 1
    for i = 1, scaled(400000) do
      local t = {}
      for _ = 1, 4 do
        state = (state * 1103515245 + 12345) % 2147483648
        set[(state >> 8) % 30 + 1](t)
      end
      if i % keep_one_in == 0 then kept[#kept + 1] = t end
    end
    return #kept
  end
end
cases.random_layouts = random_layouts(1)
cases.random_layouts_dropped = random_layouts(1000)

function cases.unique_layouts(scaled)
  local kept = {}
  for i = 1, scaled(30000) do
    kept[i] = load(("local t = { a%d = 1 } t.b, t.c, t.d = 1, 2, 3 return t"):format(i))()
  end
  return #kept
end

function cases.one_site_many_layouts(scaled)
  local set, records, total = setters(32), {}, 0
  for i = 1, 32 do
    records[i] = {}
    for field = 1, i do set[field](records[i]) end
    records[i].x = i
  end
  for i = 1, scaled(10000000) do
    local record = records[i % 32 + 1]
    record.x = record.x + 1
    total = total + (record.absent or 1)
  end
  return total
end

function cases.deep_classes(scaled)
  local class = { method = function() return 1 end }
  for i = 1, 20 do class = setmetatable({ [i] = i }, { __index = class }) end
  local total = 0
  for _ = 1, scaled(1000000) do total = total + class:method() + (class.absent or 0) end
  return total
end

function cases.changing_environments(scaled)
  local environments, total = {}, 0
  for i = 1, 50 do
    environments[i] = {}
    for key = 1, i do environments[i]["g" .. key] = key end
    environments[i].x = i
  end
  local step = load("_ENV = ... x = x + 1 return x", "=step", "t", {})
  for i = 1, scaled(5000000) do total = total + step(environments[i % 50 + 1]) end
  return total
end

return cases
