local weak = setmetatable({}, { __mode = "v" })
local function collected()
  collectgarbage()
  return next(weak) == nil
end

do
  local a, b, c, d = 1, 2, 3, {}
  weak[1] = d
end
assert(collected())

local function callee()
  local a, b, c, d, e, f = 1, 2, 3, 4, 5, {}
  weak[1] = f
end
callee()
assert(collected())

pcall(function(t) weak[1] = t; error() end, {})
assert(collected())

for _, item in ipairs { {} } do weak[1] = item end
assert(collected())

local co = coroutine.wrap(function()
  callee()
  coroutine.yield()
end)
co()
assert(collected())

-- A loop that only allocates ends once the collector clears the entry.
weak[1] = {}
local turns = 0
while weak[1] do
  local garbage = turns .. "x"
  turns = turns + 1
  assert(turns < 1e7)
end
