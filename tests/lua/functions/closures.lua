local check = require "check"

local function counter()
  local n = 0
  return function() n = n + 1 end, function() return n end
end
local bump, get = counter()
local _, other = counter()
bump(); bump()
check.values(get(), other())(2, 0)

-- Each turn of each kind of loop has its own variables.
local made = {}
for i = 1, 2 do made[#made + 1] = function() return i end end
for _, v in ipairs { 3, 4 } do made[#made + 1] = function() return v end end
while #made < 6 do
  local n = #made + 1
  made[n] = function() return n end
end
repeat
  local n = #made + 1
  made[n] = function() return n end
until (function() return n end)() == 8
for i = 1, 8 do check.equal(made[i](), i) end

local value = 1
local function read() return value end
pcall(error)
value = 2
check.equal(read(), 2)

local kept
pcall(function()
  local inner = "before"
  kept = function() return inner end
  inner = "after"
  error()
end)
select("#", 1, 2, 3, 4, 5, 6)
check.equal(kept(), "after")

-- An open upvalue follows its stack when that grows.
local function deepen(n)
  if n == 0 then value = 3 else deepen(n - 1) end
end
deepen(check.size(5000))
check.values(value, read())(3, 3)
