-- Taking the first key again and again, as work lists do.
local check = require "check"

local function key_of(i)
  local kinds = { "key" .. i, -i, i + 0.5, {}, ("long"):rep(20) .. i }
  return kinds[i % #kinds + 1]
end

-- Keys come back while others are taken.
local work, returned, taken = { [true] = 0, [false] = 0 }, 0, 0
for i = 1, 200 do work[key_of(i)] = i end
while next(work) ~= nil do
  local key, value = next(work)
  work[key], taken = nil, taken + 1
  if value % 3 == 1 then
    next(work)
    work[key], returned = 0, returned + 1
    check.equal(work[key], 0)
  end
end
check.values(taken, returned)(202 + 67, 67)

-- A traversal goes on from a cleared key, though another has started from the beginning since.
local function step(t, key) return next(t, key) end
for _, iterator in ipairs { next, step } do
  local sum = 0
  for i = 1, 200 do work[key_of(i)] = i end
  for key, value in iterator, work do
    work[key], sum = nil, sum + value
    check.equal(next(work) == nil, sum == 200 * 201 // 2)
  end
  check.equal(sum, 200 * 201 // 2)
end
