local check = require "check"

local function filled(size, key_of)
  local t = {}
  for i = 1, size do t[key_of(i)] = i end
  return t
end
local kinds = {
  function(i) return i end,
  function(i) return "key" .. i end,
  function(i) return ("long"):rep(20) .. i end,
  function() return {} end,
  function(i) return i % 3 == 0 and {} or i % 3 == 1 and i // 3 + 1 or "key" .. i end,
}

for _, key_of in ipairs(kinds) do
  for _, size in ipairs { 1, 5, 40 } do
    -- Clearing every key, with a collection each time, visits them all.
    for _, iterator in ipairs { next, function(t, key) return next(t, key) end } do
      local t, sum = filled(size, key_of), 0
      for key, value in iterator, t do
        t[key], sum = nil, sum + value
        collectgarbage()
      end
      check.values(sum, next(t))(size * (size + 1) // 2, nil)
    end

    -- So does assigning to them, also in nested traversals.
    local t, visits = filled(size, key_of), 0
    for key in pairs(t) do
      t[key] = "changed"
      for _ in pairs(t) do visits = visits + 1 end
    end
    check.equal(visits, size * size)

    -- A key that is cleared before its turn is not visited.
    visits = 0
    for key in pairs(t) do
      visits = visits + 1
      for other in pairs(t) do t[other] = other == key or nil end
    end
    check.equal(visits, 1)
  end
end

-- Programs expect a list in order.
local expected = 0
for key in pairs(filled(100, kinds[1])) do
  expected = expected + 1
  check.equal(key, expected)
end
check.fails("invalid key to 'next'", next, { a = 1 }, "b")
