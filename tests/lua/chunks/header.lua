local check = require "check"

local dumped = string.dump(function(a) return a .. "text", 1.5 end)
local header = string.pack("c4BBc6BBBjn", "\27Lua", 0x54, 0, "\x19\x93\r\n\x1a\n", 4, 8, 8, 0x5678,
  370.5)
check.equal(dumped:sub(1, #header), header)

for length = 1, #dumped - 1 do check.rejects("truncated", dumped:sub(1, length)) end
for i = 2, #header do
  check.equal(load(dumped:sub(1, i - 1) .. "\xEE" .. dumped:sub(i + 1)), nil)
end
