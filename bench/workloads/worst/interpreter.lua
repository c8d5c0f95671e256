-- Against what instructions and call sites specialise for, and the work done ahead when loading.
local cases = {}

function cases.changing_callees(scaled)
  local callees = {
    math.abs, function(x) return x end, math.floor, type, function(...) return ... end, tonumber,
    setmetatable({}, { __call = function(_, x) return x end }), assert,
  }
  local count = 0
  for i = 1, scaled(8000000) do
    if callees[i % 8 + 1](i) then count = count + 1 end
  end
  return count
end

function cases.changing_types(scaled)
  local values, total = { 1, 2.5, "3", 4, 0.5 }, 0
  for i = 1, scaled(5000000) do total = total + values[i % 5 + 1] * values[i % 3 + 1] end
  return total
end

function cases.changing_iterators(scaled)
  local list, total = { 1, 2 }, 0
  local function own(t) return function(_, i) return next(t, i) end end
  local iterators = { ipairs, pairs, own }
  for i = 1, scaled(2000000) do
    for _, value in iterators[i % 3 + 1](list) do total = total + value end
  end
  return total
end

local function hooked(mask, count)
  return function(scaled)
    local events, total = 0, 0
    debug.sethook(function() events = events + 1 end, mask, count)
    for i = 1, scaled(count and 20000000 or 1000000) do
      total = total + i % 7
    end
    debug.sethook()
    return total, events > 0
  end
end
cases.line_hook = hooked("l")
cases.count_hook = hooked("", 1000)

function cases.tiny_chunks(scaled)
  local total = 0
  for i = 1, scaled(200000) do total = total + load("return " .. i)() end
  return total
end

local function source_of_functions(count)
  local lines = { "local M = {}" }
  for i = 1, count do
    lines[#lines + 1] = ("M[%d] = function(t, n) for i = 1, n do t.sum = t.sum + t[i] * %d end "
      .. "if t.sum > n then return { t.name, n } end return nil, 'too small' end"):format(i, i)
  end
  return table.concat(lines, "\n") .. " return M"
end

function cases.code_run_once(scaled)
  local source, kept = source_of_functions(100), {}
  for i = 1, scaled(400) do kept[i] = load(source)() end
  return #kept
end

function cases.dumped_chunks(scaled)
  local chunk, total = load(source_of_functions(100)), 0
  for _ = 1, scaled(1000) do total = total + #load(string.dump(chunk))() end
  return total
end

function cases.many_coroutines(scaled)
  local kept = {}
  for i = 1, scaled(100000) do
    kept[i] = coroutine.create(coroutine.yield)
    coroutine.resume(kept[i])
  end
  return #kept
end

return cases
