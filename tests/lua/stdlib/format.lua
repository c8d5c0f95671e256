local check = require "check"

for _, case in ipairs {
  { "%d", math.mininteger, "-9223372036854775808" }, { "%5d", -42, "  -42" },
  { "%-5d|", 42, "42   |" }, { "%05d", -42, "-0042" }, { "%+i", 0, "+0" }, { "% d", 7, " 7" },
  { "%.3d", -7, "-007" }, { "%06.3d", 7, "   007" }, { "%.0d", 0, "" }, { "%d", 3.0, "3" },
  { "%u", -1, "18446744073709551615" }, { "%x", -1, "ffffffffffffffff" },
  { "%#06X", 255, "0X00FF" },
  { "%#x", 0, "0" }, { "%#o", 8, "010" }, { "%#.0o", 0, "0" }, { "%c", 0, "\0" },
  { "%-3c|", 65, "A  |" }, { "%f", 1, "1.000000" }, { "%.0f", 2.5, "2" }, { "%.2f", 2.675, "2.67" },
  { "%08.2f", -1.5, "-0001.50" }, { "%+.1f", -0.0, "-0.0" }, { "%#.0f", 1, "1." },
  { "%e", 12345.678, "1.234568e+04" }, { "%.0E", 1e-300, "1E-300" }, { "%g", 100000, "100000" },
  { "%g", 1e6, "1e+06" }, { "%.0g", 15, "2e+01" }, { "%.17g", 0.1, "0.10000000000000001" },
  { "%05f", math.huge, "  inf" }, { "%G", -math.huge, "-INF" }, { "%a", 1.5, "0x1.8p+0" },
  { "%s", nil, "nil" }, { "%s", 1.0, "1.0" }, { "%s", "a\0b", "a\0b" }, { "%5.2s", "abc", "   ab" },
  { "%-4s|", true, "true|" }, { "%8p", 1, "  (null)" }, { "%%%s%%", "", "%%" },
  { "%q", "\"\\\n\r\0001\127", '"\\"\\\\\\\n\\13\\0001\\127"' }, { "%q", 0 / 0, "(0/0)" },
  { "%q", math.mininteger, "0x8000000000000000" }, { "%q", -math.huge, "-1e9999" },
  { "%q", 0.5, "0x1p-1" }, { "%q", false, "false" },
} do
  check.equal(case[1]:format(case[2]), case[3])
end

check.equal(#("%99.99f"):format(-1.7e308), 410)
check.equal("table: " .. ("%p"):format(check), tostring(check))
local long = setmetatable({}, { __tostring = function() return ("x"):rep(2000) end })
check.equal(("%s%3s"):format(long, long), ("x"):rep(4000))

for _, case in ipairs {
  { "%y", "invalid conversion '%y' to 'format'" }, { "%", "invalid conversion '%' to 'format'" },
  { "%100d", "invalid conversion specification: '%100d'" }, { "%.100f", "specification: '%.100f'" },
  { "%#d", "specification: '%#d'" }, { "%05s", "specification: '%05s'" },
  { "%.1c", "specification: '%.1c'" }, { "%1-d", "specification: '%1-d'" },
  { "%" .. ("0"):rep(30) .. "d", "invalid format (too long)" },
  { "%1q", "specifier '%q' cannot have modifiers" }, { "%d%d", "#3 to 'string.format' (no value)" },
} do
  check.fails(case[2], string.format, case[1], 1)
end
check.fails("string contains zeros", string.format, "%5s", "\0")
check.fails("value has no literal form", string.format, "%q", {})
check.fails("number has no integer representation", string.format, "%d", 1.5)
