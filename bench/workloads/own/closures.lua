-- Making and calling closures: iterators, composition, varargs and a compiled expression.
local size = tonumber(arg[1]) or 100

local function range(limit)
  local i = 0
  return function()
    i = i + 1
    if i <= limit then return i end
  end
end

local function map(source, transform)
  return function()
    local value = source()
    return value and transform(value)
  end
end

local function compose(f, g) return function(...) return f(g(...)) end end
local function bind(f, first) return function(...) return f(first, ...) end end

local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end

local function expression(depth)
  if depth == 0 then return function(x) return x end end
  local left, right = expression(depth - 1), expression(depth - 1)
  if depth % 2 == 0 then return function(x) return left(x) + right(x + 1) end end
  return function(x) return left(x) * right(x) % 1009 end
end

local total = 0
for round = 1, size * 4 do
  for value in map(range(3000), function(n) return n * round end) do total = total + value end
  for i = 1, 700 do total = total + compose(bind(sum, i), bind(sum, round))(1, 2, 3) end
  local evaluate = expression(7)
  for x = 1, 20 do total = (total + evaluate(x)) % 1000003 end
end
print(total)
