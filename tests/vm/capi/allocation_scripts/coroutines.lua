local function deep(n) return n == 0 and coroutine.yield({}) or deep(n - 1) + 1 end
local co = coroutine.create(function(n) return assert(pcall(deep, n)) end)
assert(coroutine.resume(co, 60))
assert(select(3, assert(coroutine.resume(co, 0))) == 60)

local count = 0
for _ in coroutine.wrap(function() for i = 1, 3 do coroutine.yield({ i }) end end) do
  count = count + 1
end
assert(count == 3)

co = coroutine.create(function()
  local _ <close> = setmetatable({}, { __close = function() count = { count } end })
  coroutine.yield()
end)
assert(coroutine.resume(co))
assert(coroutine.close(co))
return "done"
