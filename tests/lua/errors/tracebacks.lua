local check = require "check"

local source = [[
local t = {}
function t.field() local text = debug.traceback("message") return text end
function t:method() return (t.field()) end
local function tail() return t:method() end
local function outer() return (tail()) end
return (outer())]]
local expected = [[
message
stack traceback:
	chunk:2: in field 'field'
	chunk:3: in function <chunk:3>
	(...tail calls...)
	chunk:5: in local 'outer'
	chunk:6: in main chunk
	[C]: in function 'pcall']]
local _, text = pcall(load(source, "=chunk"))
check.equal(text:sub(1, #expected), expected)

local function deep(n) return n == 0 and debug.traceback() or (deep(n - 1)) end
assert(deep(100):find("...\t(skipping", 1, true))

local names = setmetatable({}, { __index = function() return debug.getinfo(1, "n") end })
check.values(names.x.name, names.x.namewhat)("index", "metamethod")
