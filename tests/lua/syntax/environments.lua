local check = require "check"

local function sandboxed(_ENV)
  created = given + 1
  return function() return created end
end
local environment = { given = 1 }
check.equal(sandboxed(environment)(), 2)
check.values(environment.created, created)(2, nil)

local chunk = load("value = (value or 0) + 1; _ENV = ...; return value", "=chunk", "t", environment)
check.equal(chunk({ value = "other" }), "other")
check.equal(environment.value, 1)
check.fails("attempt to index a nil value (upvalue '_ENV')", load("return x", "=chunk", "t", nil))

local pieces = { "return ", "'a", "b' .. ", "..." }
check.equal(load(function() return table.remove(pieces, 1) end)("c"), "abc")
