local t = { 1, 2, 3, x = 1, y = 2 }
for i = 4, 70 do t[i] = i end
for i = 1, 40 do t["key" .. i] = i end
t[{}], t[2.5], t[1000] = true, true, true
table.insert(t, 1, 0)
table.sort(t, function(a, b) return a > b end)

local class = {}
class.__index = class
function class:size() return #self.items end
local object = setmetatable({ items = table.move(t, 1, 71, 1, {}) }, class)
object.a, object.b, object.c, object.d, object.e = 1, 2, 3, 4, 5
assert(object:size() == 71 and table.pack(table.unpack(t)).n == 71)
return "done"
