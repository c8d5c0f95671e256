-- The globals of one run of a random program. Everything that the program does shows in its log.

-- Calls and iterations, after which every loop ends and every function returns at once.
local FUEL = 300
-- Recursion stops short of the limit on C calls, which VMs reach at slightly different depths.
local MAX_LEVELS = 60
local MAX_SHOWN_DEPTH = 2
local MAX_STRING = 90

local function show(value, depth)
  local kind = type(value)
  if kind == "number" then
    return value ~= value and "nan" or ("%q"):format(value)
  elseif kind == "string" then
    return ("%q"):format(value):gsub("\n", "n")
  elseif kind ~= "table" then
    return (kind == "boolean" or kind == "nil") and tostring(value) or kind
  elseif depth == MAX_SHOWN_DEPTH then
    return "{...}"
  end
  local entries = {}
  for key, item in next, value do
    entries[#entries + 1] = show(key, depth + 1) .. "=" .. show(item, depth + 1)
  end
  table.sort(entries)
  return "{" .. table.concat(entries, ",") .. "}"
end

local function add_classes(globals)
  local Base, Derived = { x = 100 }, {}
  Base.__index, Derived.__index = Base, Derived
  setmetatable(Derived, Base)
  function Base.new(x) return setmetatable({ x = x }, Base) end
  function Base:sum(n) return self.x + (self.y or 0) + n end
  function Derived.new(x)
    local self = setmetatable({}, Derived)
    self.y = 1
    self.x = x
    return self
  end
  globals.Base, globals.Derived = Base, Derived
end

-- Objects log each metamethod, and some of these yield.
local function add_objects(globals, is_portable)
  local log, pause = globals.log, globals.pause
  local meta = { __name = "Object" }
  local function object(id) return setmetatable({ id = id }, meta) end
  local function id_of(value) return getmetatable(value) == meta and value.id or 1 end
  local function define(events, result)
    for event in events:gmatch("%a+") do
      meta["__" .. event] = function(a, b, ...)
        log(event, a, b, ...)
        if id_of(a) % 4 == 1 then pause(event) end
        return result(id_of(a), id_of(b))
      end
    end
  end
  define("add sub mul div mod idiv pow band bor bxor shl shr unm bnot", function(a, b)
    return object(a * 3 + b)
  end)
  define("eq lt le", function(a, b) return a < b and a or nil end)
  if not is_portable then define("concat", function(a, b) return a .. "+" .. b end) end
  define("len index newindex call", function(a) return a end)
  function meta:__tostring() return "object " .. self.id end
  globals.object = object
end

-- Returns the globals, and the list that their `log` fills.
return function(is_portable)
  local globals = setmetatable({}, { __index = _G })
  local lines, fuel = {}, FUEL

  local function log(...)
    local values = table.pack(...)
    for i = 1, values.n do values[i] = show(values[i], 0) end
    lines[#lines + 1] = table.concat(values, " ")
  end

  local function pause(...)
    if coroutine.isyieldable() then return coroutine.yield(...) end
    return ...
  end

  globals.log, globals.pause = log, pause
  function globals.show(value) return show(value, 1):sub(1, MAX_STRING) end
  function globals.clip(text) return text:sub(1, MAX_STRING) end
  function globals.pass(...) return ... end
  function globals.try(...) log(pcall(...)) end
  function globals.upto(limit, i) if i < limit then return i + 1, i % 2 == 0 end end
  function globals.spent()
    fuel = fuel - 1
    return fuel < 0 or debug.getinfo(MAX_LEVELS, "") ~= nil
  end
  function globals.closer(id, fails)
    return setmetatable({}, {
      __close = function(_, reason)
        log("close", id, reason)
        if id % 3 == 0 then pause("closing") end
        if fails then error("close " .. id, 0) end
      end,
    })
  end
  add_classes(globals)
  add_objects(globals, is_portable)
  return globals, lines
end
