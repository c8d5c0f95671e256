-- The source of version_1.chunk, which uses every opcode of chunk format 1. Every later release
-- must load that file and give these results, so never write it again.
local total = 0
local Counter = { step = 2, 10, 20, [1.5] = true, ... }

function Counter:add(amount)
  total = total + amount * self.step
  return total
end

local function operators(a, b)
  return a - b, a % b, a ^ b, a / b, a // b, a & b, a | b, a ~ b, a << b, a >> b, -a, ~a
end

local function tests(a, b)
  local either = a or b
  if a == b or a < b or a <= b then either = nil end
  if a > b and a >= b and a then return either, a == b, a < b, a <= b, not a end
end

local closed
do
  local _ <close> = setmetatable({}, { __close = function() closed = "closed" end })
  for i = 1, #Counter do
    if i == 1 then Counter:add(1) else Counter:add(2) end
  end
  for _, item in ipairs(Counter) do Counter:add(item) end
end

local function finish()
  _ENV.text = table.concat({ operators(7, 2) }, " ") .. "!"
  return table.pack(total, closed, _ENV.text, tests(7, 2))
end
return finish()
