local check = require "check"

local function events_of(action)
  local events = {}
  debug.sethook(function(event)
    events[#events + 1] = event .. " " .. (debug.getinfo(2, "n").name or "?")
  end, "cr")
  action()
  debug.sethook()
  return table.concat(events, ", ", 3, #events - 2)
end

local function leaf() return 1 end
local function tail() return leaf() end
check.equal(events_of(function() tail() end), "call tail, tail call ?, return ?")
check.equal(events_of(function() pcall(leaf) end), "call pcall, call ?, return ?, return pcall")
check.equal(events_of(function() pcall(error) end), "call pcall, call ?, return pcall")

-- Builtins with fast paths are calls like any other, even at sites that have run.
local function builtins()
  local _ = type(1), math.floor(1.5)
  for _ in ipairs {} do end
end
for _ = 1, 5 do builtins() end
check.equal(events_of(builtins), "call type, return type, call floor, return floor, " ..
  "call ipairs, return ipairs, call for iterator, return for iterator")

-- Hooks see the values that are passed.
local passed = {}
local function swap(a, b) return b, a end
debug.sethook(function()
  local info = debug.getinfo(2, "fr")
  for i = 1, info.func == swap and info.ntransfer or 0 do
    passed[#passed + 1] = select(2, debug.getlocal(2, info.ftransfer + i - 1))
  end
end, "cr")
swap("a", "b")
debug.sethook()
check.equal(table.concat(passed), "abba")
