-- Each change to an inheritance chain is seen by sites that have already run.
local check = require "check"

local function read(t) return t.name end
local function invoke(t) return t:name() end
local function named(text) return function() return text end end

local function expect(t, text)
  for _ = 1, 3 do
    if text then
      check.values(read(t)(), invoke(t))(text, text)
    else
      check.equal(read(t), nil)
      check.fails("method 'name'", invoke, t)
    end
  end
end

local function class(parent, padding)
  local made = {}
  for i = 1, padding do made["method" .. i] = print end
  made.__index = made
  return setmetatable(made, parent)
end

for _, padding in ipairs { 0, 10, check.size(300, 40) } do
  local base = class(nil, padding)
  local middle = class(base, padding)
  local leaf = class(middle, padding)
  local object = setmetatable({ field = 1 }, leaf)
  expect(object, nil)
  base.name = named "base"
  expect(object, "base")
  base.name = named "replaced"
  expect(object, "replaced")
  middle.name = named "middle"
  expect(object, "middle")
  rawset(leaf, "name", named "leaf")
  expect(object, "leaf")
  object.name = named "own"
  expect(object, "own")
  object.name = nil
  expect(object, "leaf")
  leaf[("name"):lower()] = nil
  expect(object, "middle")
  rawset(middle, "name", nil)
  expect(object, "replaced")
  middle.name = named "again"
  expect(object, "again")
  middle.name = nil

  middle.__index = { name = named "redirected" }
  expect(object, "redirected")
  middle.__index = function() return named "computed" end
  expect(object, "computed")
  middle.__index = nil
  expect(object, nil)
  middle.__index = middle
  expect(object, "replaced")

  local other = class(nil, padding)
  other.name = named "other"
  setmetatable(middle, other)
  expect(object, "other")
  debug.setmetatable(middle, nil)
  expect(object, nil)
  setmetatable(middle, base)
  expect(object, "replaced")
  for i = 1, check.size(200) do base["later" .. i], base[i] = i, i end
  expect(object, "replaced")
  for key in pairs(base) do base[key] = nil end
  expect(object, nil)

  setmetatable(object, other)
  expect(object, "other")
  setmetatable(object, nil)
  expect(object, nil)
end

-- Classes with one layout are still different classes.
for i = 1, check.size(200) do
  expect(setmetatable({}, { __index = { name = named(i) } }), i)
  if i % 10 == 0 then collectgarbage() end
end
