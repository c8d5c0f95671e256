-- Library behaviour that programs depend on, and that other implementations got wrong.
local check = require "check"

local padded = "  " .. ("word "):rep(1000)
check.values(padded:gsub("^%s*(.-)%s*$", "%1"))(padded:sub(3, -2), 1)

local matches = 0
for _ in ("ab"):gmatch("\n*") do matches = matches + 1 end
check.equal(matches, 3)

check.fails("invalid order function", table.sort, { 1, 2, 3, 4, 5 }, function() return true end)

math.randomseed(42)
check.values(math.random(0), math.random(1, 100))(-1276290044721465627, 50)
