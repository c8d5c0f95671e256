local check = require "check"

local function arguments(...) return select("#", ...), ... end
local inner = setmetatable({}, { __call = arguments })
local outer = setmetatable({}, { __call = inner })
check.values(outer(1))(3, inner, outer, 1)
check.values(pcall(outer))(true, 2, inner, outer)
check.values((function() return outer(nil) end)())(3, inner, outer, nil)
check.equal(setmetatable({}, { __add = inner }) + 1, 3)
check.equal(setmetatable({}, { __call = type })(), "table")
check.fails("attempt to call a number value", setmetatable({}, { __call = 1 }))
