local check = require "check"

check.values(("hello"):sub(2, -2), ("hello"):sub(-100, 100), ("abc"):sub(3, 2))("ell", "hello", "")
check.equal(("hello"):sub(math.mininteger, math.maxinteger), "hello")
check.equal(("hello"):sub(math.maxinteger), "")
check.values(("a\0\255"):byte(1, -1))(97, 0, 255)
check.values(("abc"):byte(0))()
check.equal(select("#", ("x"):rep(300):byte(1, -1)), 300)
check.equal(string.char(104, 0, 255), "h\0\255")
check.fails("#2 to 'string.char' (value out of range)", string.char, 0, 256)
check.values(("aZ\0\200"):upper(), ("aZ\0\200"):lower())("AZ\0\200", "az\0\200")
check.equal(("@AZ[`az{\200"):rep(5):upper(), ("@AZ[`AZ{\200"):rep(5))
check.equal(("@AZ[`az{\200"):rep(5):lower(), ("@az[`az{\200"):rep(5))

-- Results are built differently past the length of short strings, and of a buffer's own room.
for _, length in ipairs { 0, 1, 2, 3, 7, 8, 16, 17, 40, 41, 1024, 1025 } do
  local text, backward = "", ""
  for i = 1, math.min(length, 41) do
    text, backward = text .. string.char(64 + i), string.char(64 + i) .. backward
  end
  check.equal(text:reverse(), backward)
  check.equal(text:rep(3, "-"), text .. "-" .. text .. "-" .. text)
  check.equal(("ab"):rep(length):upper(), ("AB"):rep(length))
  check.equal(("%s%s"):format(("x"):rep(length), "x"), ("x"):rep(length + 1))
  check.equal(({ [text] = true })[backward:reverse()], true)
end
check.values((""):rep(3, "-"), ("x"):rep(1, "-"), ("x"):rep(-1), (""):rep(1000))("--", "x", "", "")
check.fails("resulting string too large", string.rep, "ab", math.maxinteger)

check.values("10" + 1, "0x10" * "2", "1.5" - 1, -"2", "7" // "2", "7" % 4)(11, 32, 0.5, -2, 3, 3)
check.fails("attempt to add a 'string' with a 'number'", function() return "a" + 1 end)
check.fails("attempt to div a 'table' with a 'string'", function() return {} / "1" end)
check.equal("a" + setmetatable({}, { __add = function(left) return left .. "!" end }), "a!")

check.equal(load(string.dump(function(a) return a * 2 end, true))(21), 42)
check.fails("unable to dump given function", string.dump, print)

-- A result that outgrows its buffer leaves enclosing to-be-closed variables as they were, whether
-- it is finished or abandoned.
local closed, long = 0, ("x"):rep(2000)
do
  local _ <close> = check.on_close(function() closed = closed + 1 end)
  check.equal(#("ab"):gsub(".", function() return ("%s%s"):format(long, long) end), 8000)
  check.fails("invalid value (table)", table.concat, { long, 1, {} })
  check.equal(closed, 0)
end
check.equal(closed, 1)
