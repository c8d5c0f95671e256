-- test: small-stack
-- test: no-stress
-- Marking does not recurse.
local check = require "check"

local list, closure
for i = 1, 30000 do
  list = setmetatable({ next = list }, i % 2 == 0 and list or nil)
  local previous = closure
  closure = function() return previous end
end
collectgarbage()
local length = 0
while list do length, list, closure = length + 1, list.next, closure() end
check.values(length, closure)(30000, nil)
