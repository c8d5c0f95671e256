local text = ("word "):rep(400) .. 1 .. 2.5
local upper = text:gsub("%a+", string.upper)
local words = {}
for word in upper:sub(1, 30):gmatch("%u+") do words[#words + 1] = word .. #words end
local line = ("%s %5.2f %q"):format(table.concat(words, ","), 1.5, text)
assert(string.unpack("s4", string.pack("s4", line)) == line)
assert(utf8.char(228, 8364):reverse() ~= tostring({}))
return "done"
