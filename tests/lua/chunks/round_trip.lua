local check = require "check"

local captured = 10
local function sample(a, ...)
  local t = { x = 1.5, "\0text", math.mininteger, ... }
  for i = 1, 2 do a = a + i end
  return a, t.x, t[1], t[2], #t, (function() return a end)()
end

-- What has run, and so may have been specialised, dumps as it did before.
local fresh = string.dump(sample)
for _ = 1, 10 do sample(1) end
check.equal(string.dump(sample), fresh)
for _, strip in ipairs { false, true } do
  check.values(load(string.dump(sample, strip), "dumped", "b")(1, "v"))(
    4, 1.5, "\0text", math.mininteger, 3, 4)
end

local copy = load(string.dump(function() return print, captured end))
check.values(copy())(print, nil)
check.fails("?:-1:", load(string.dump(function(t) return t.x end, true)))
local function stripped(source) return load(string.dump(load(source), true)) end
check.fails("?:-1: attempt to call a nil value (field 'missing')", stripped "missing()")
check.fails("bad argument #1 to 'rep'", stripped "('x'):rep()")
check.fails("(upvalue '?')", stripped "local up; (function() up() end)()")
check.fails("unable to dump given function", string.dump, print)
check.equal(select(2, load(fresh, "x", "t")), "attempt to load a binary chunk (mode is 't')")
check.equal(select(2, load("", "x", "b")), "attempt to load a text chunk (mode is 'b')")
