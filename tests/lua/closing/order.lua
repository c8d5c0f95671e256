local check = require "check"

local log = {}
local function resource(name)
  return check.on_close(function(reason) log[#log + 1] = name .. ":" .. tostring(reason) end)
end
local function drain()
  local text = table.concat(log, " ")
  log = {}
  return text
end

do
  local a <close> = resource "a"
  local skipped <close> = false
  local b <close> = resource "b"
end
check.equal(drain(), "b:nil a:nil")

-- An error in one replaces the error that the next one sees.
check.values(pcall(function()
  local a <close> = resource "a"
  local b <close> = check.on_close(function(reason) error(reason .. "2", 0) end)
  local c <close> = resource "c"
  error("e", 0)
end))(false, "e2")
check.equal(drain(), "c:e a:e2")

for i = 1, 3 do
  local a <close> = resource(i)
  if i == 1 then goto continue end
  if i == 2 then break end
  ::continue::
end
check.equal(drain(), "1:nil 2:nil")

local function returns_local()
  local value = "before"
  local a <close> = check.on_close(function() value = "after" end)
  return value, 2
end
check.equal(select(2, returns_local()), 2)

check.fails("variable 'x' got a non-closable value", function() local x <close> = 1 end)
check.fails("attempt to call a nil value", function()
  local x <close> = resource "x"
  getmetatable(x).__close = nil
end)
