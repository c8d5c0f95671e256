local cjson = require "cjson"

local list = {}
for i = 1, 2000 do list[i] = { id = i, tags = { "a\n", "\u{e9}" }, ratio = i / 4 } end
local decoded = cjson.decode(cjson.encode(list))
assert(#decoded == 2000 and decoded[2000].ratio == 500 and decoded[7].tags[2] == "\u{e9}")
assert(cjson.decode("[null]")[1] == cjson.null)
print(cjson.encode({ 1, 2.5, { key = false } }))
print(pcall(cjson.decode, '{"open": '))
print(pcall(cjson.encode, print))
print(require("cjson.safe").decode("]"))
