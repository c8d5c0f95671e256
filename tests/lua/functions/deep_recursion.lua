-- test: small-stack
local check = require "check"

local depth = check.size(100000, 300)
local function sum(n) return n == 0 and 0 or n + sum(n - 1) end
check.equal(sum(depth), depth * (depth + 1) // 2)
check.equal(coroutine.wrap(sum)(depth), depth * (depth + 1) // 2)
