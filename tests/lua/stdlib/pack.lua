local check = require "check"
local pack, packsize, unpack = string.pack, string.packsize, string.unpack

check.equal(pack("<i3>I2", -2, 258), "\xFE\xFF\xFF\1\2")
check.equal(pack(">i10", -1), ("\xFF"):rep(10))
check.equal(pack(">I9", -1), "\0" .. ("\xFF"):rep(8))
check.equal(pack("<!4 b i4 b Xi8 x", 1, 2, 3), "\1\0\0\0\2\0\0\0\3\0\0\0\0")
check.equal(pack(">s2 z c4", "ab", "cd", "e"), "\0\2abcd\0e\0\0\0")
check.equal(pack(">f<d", 1.5, -2), "\x3F\xC0\0\0\0\0\0\0\0\0\0\xC0")
check.values(unpack(">s2 z c2 x", "\0\2abcd\0ef!"))("ab", "cd", "ef", 11)
check.values(unpack("<i2", "...\xFE\xFF", -2))(-2, 6)
check.values(packsize("b d"), packsize("! b d"), packsize("!2 b c3 j"))(9, 16, 12)

for size = 1, 16 do
  local largest = size < 8 and (1 << size * 8 - 1) - 1 or math.maxinteger
  for _, format in ipairs { "<i" .. size, ">i" .. size } do
    check.values(unpack(format, pack(format, largest)))(largest, size + 1)
    check.values(unpack(format, pack(format, -largest - 1)))(-largest - 1, size + 1)
    if size < 8 then check.fails("integer overflow", pack, format, largest + 1) end
  end
end

check.fails("unsigned overflow", pack, "B", -1)
check.fails("integral size (17) out of limits [1,16]", pack, "i17", 1)
check.fails("invalid format option 'y'", pack, "y")
check.fails("missing size for format option 'c'", pack, "c", "")
check.fails("invalid next option for option 'X'", pack, "Xz")
check.fails("alignment not power of 2", pack, "!4 i3", 1)
check.fails("string longer than given size", pack, "c1", "ab")
check.fails("string length does not fit in given size", pack, "s1", ("x"):rep(256))
check.fails("string contains zeros", pack, "z", "\0")
check.fails("number expected, got nil", pack, "i")
check.fails("variable-length format", packsize, "z")
check.fails("format result too large", packsize, ("c268435456"):rep(8))
check.fails("data string too short", unpack, "s1", "\5ab")
check.fails("unfinished string for format 'z'", unpack, "z", "ab")
check.fails("initial position out of string", unpack, "", "ab", 4)
check.fails("9-byte integer does not fit", unpack, "i9", ("\1"):rep(9))
