local check = require "check"

local function length(text) return text:len() end
local function first(text) return text:byte(1) end
for _ = 1, 3 do check.values(length("abc"), first("abc"))(3, 97) end

local strings = getmetatable("")
local original = string.len
string.len = function() return "replaced" end
check.equal(length("abc"), "replaced")
string.len = nil
check.fails("method 'len'", length, "abc")
setmetatable(string, { __index = { len = function() return "inherited" end } })
check.equal(length("abc"), "inherited")
string.len = original

strings.__index = function(_, name) return function() return name end end
check.values(length("abc"), first("abc"))("len", "byte")
debug.setmetatable("", nil)
check.fails("attempt to index a string value", length, "abc")
debug.setmetatable("", strings)
strings.__index = string
check.values(length("abc"), length({ len = type }))(3, "table")
