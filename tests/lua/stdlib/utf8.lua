local check = require "check"

local text = "aé€😀"
check.equal(utf8.char(0x61, 0xE9, 0x20AC, 0x1F600), text)
check.values(utf8.codepoint(text, 1, -1))(0x61, 0xE9, 0x20AC, 0x1F600)
check.values(utf8.len(text), utf8.len(text, 4), utf8.len(text, 11))(4, 2, 0)
check.values(utf8.len(text, 3))(nil, 3)
check.equal(select(2, text:gsub(utf8.charpattern, "")), 4)

check.values(utf8.offset(text, 3), utf8.offset(text, 5), utf8.offset(text, 6))(4, 11, nil)
check.values(utf8.offset(text, -1), utf8.offset(text, -5), utf8.offset(text, 0, 6))(7, nil, 4)
check.fails("initial position is a continuation byte", utf8.offset, text, 1, 3)
check.fails("position out of bounds", utf8.offset, text, 1, 12)

local positions = {}
for position, code in utf8.codes(text) do
  positions[#positions + 1] = position .. utf8.char(code)
end
check.equal(table.concat(positions), "1a2é4€7😀")

for _, code in ipairs { 0xD800, 0x110000, 0x3FFFFFF, 0x7FFFFFFF } do
  check.fails("invalid UTF-8 code", utf8.codepoint, utf8.char(code))
  check.equal(utf8.codepoint(utf8.char(code), 1, 1, true), code)
end
for _, invalid in ipairs { "\x80", "\xC0\x80", "\xE2\x82", "\xFE\x80\x80\x80\x80\x80\x80" } do
  check.values(utf8.len(invalid, 1, -1, true))(nil, 1)
  check.fails("invalid UTF-8 code", function() for _ in utf8.codes("é" .. invalid) do end end)
end
check.fails("value out of range", utf8.char, 0x80000000)
check.fails("#3 to 'utf8.codepoint' (out of bounds)", utf8.codepoint, "a", 1, 2)
