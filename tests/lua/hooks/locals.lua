local check = require "check"

local function locals_at(level)
  local list = {}
  for i = 1, 255 do
    local name, value = debug.getlocal(level + 1, i)
    if not name then break end
    list[i] = name .. "=" .. tostring(value)
  end
  return table.concat(list, " ")
end
local function callers_locals() return (locals_at(2)) end

-- Temporaries are visible, and nothing else of the frame is.
local function sample(a, ...)
  local b = 2
  do local gone = 0 end
  return a + b .. " " .. callers_locals()
end
check.equal(sample(1, "extra"), "3 a=1 b=2 (temporary)=3 (temporary)= ")

local function varargs(...)
  debug.setlocal(1, -2, "changed")
  check.values(debug.getlocal(1, -1))("(vararg)", 1)
  check.equal(debug.getlocal(1, -3), nil)
  return ...
end
check.values(varargs(1, 2))(1, "changed")

local function changed()
  local number = 1
  debug.setlocal(1, 1, "2.5")
  return number + 1
end
check.equal(changed(), 3.5)
check.values(debug.getlocal(sample, 1), debug.getlocal(sample, 2))("a", nil)

local co = coroutine.create(function(x) local y = x * 2; coroutine.yield(); return y end)
coroutine.resume(co, 4)
check.values(debug.getlocal(co, 1, 2))("y", 8)
debug.setlocal(co, 1, 2, "set")
check.values(coroutine.resume(co))(true, "set")
