-- A site that has added a field many times still honours a later `__newindex`.
local check = require "check"

local function set(t, value) t.x = value end
local function append(t, value) t[#t + 1] = value end
local events, log = {}, {}

local function stored_raw()
  local t = setmetatable({}, events)
  set(t, 1)
  append(t, 2)
  return rawget(t, "x") == 1 and rawget(t, 1) == 2
end
for _ = 1, 5 do assert(stored_raw()) end
events.__newindex = function(_, key) log[#log + 1] = key end
assert(not stored_raw())
check.values(table.unpack(log))("x", 1)
events.__newindex = nil
assert(stored_raw())
local target = {}
rawset(events, "__newindex", target)
assert(not stored_raw())
check.values(target.x, target[1])(1, 2)

-- A field that was cleared is absent, even if it kept its slot.
local t = setmetatable({ 1, 2, 3, x = 1 }, events)
for i = 1, 5 do set(t, i) end
set(t, nil)
t[2] = nil
set(t, "diverted")
t[2] = "diverted"
check.values(rawget(t, "x"), rawget(t, 2), target.x, target[2])(nil, nil, "diverted", "diverted")
events.__index = target
check.values(t.x, t[2])("diverted", "diverted")
