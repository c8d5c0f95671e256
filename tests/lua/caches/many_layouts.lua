-- One site meets tables of every layout, in every order.
local check = require "check"

local function get(t) return t.x end
local function set(t, value) t.x = value end
local function call(t) return t:x() end

local makers = {
  function() return {} end,
  function() return { x = 0 } end,
  function() return { x = nil, y = 1 } end,
  function() return { y = 1, x = 0 } end,
  function() return { 1, 2, y = 1 } end,
  function() return { [{}] = 1, y = 1 } end,
  function() return setmetatable({ y = 1 }, {}) end,
  function() return setmetatable({ y = 1 }, { __mode = "k" }) end,
  function()
    local t = { x = 0, y = 1 }
    t.x = nil
    return t
  end,
}
for _, size in ipairs { 1, 3, 4, 7, 8, 16, 31, 32, 33, 64, check.size(300, 2) } do
  makers[#makers + 1] = function()
    local t = {}
    for i = 1, size do t["field" .. i] = i end
    t.y = 1
    return t
  end
end

local function identity(self) return self end
for i, first in ipairs(makers) do
  for j = 1, #makers, check.size(1, 7) do
    for turn, t in ipairs { first(), first(), makers[j](), first() } do
      local y = t.y
      check.equal(get(t), rawget(t, "x"))
      set(t, turn)
      check.values(get(t), rawget(t, "x"), t.y)(turn, turn, y)
      set(t, identity)
      check.equal(call(t), t)
      set(t, nil)
      check.values(get(t), rawget(t, "x"), t.y)(nil, nil, y)
      for key in pairs(t) do assert(key ~= "x") end
    end
  end
end

check.equal(get("text"), nil)
check.fails("attempt to index a number value", get, 1)
check.fails("attempt to index a string value", set, "text", 1)
