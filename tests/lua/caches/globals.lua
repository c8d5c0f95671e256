local check = require "check"

local function read() return setting end
local function write(value) setting = value end

for i = 1, 3 do check.equal(read(), nil) end
for i = 1, 3 do write(i); check.equal(read(), i) end
for i = 1, check.size(2000) do _G["filler" .. i] = i end
check.equal(read(), 3)
rawset(_G, "setting", "raw")
check.equal(read(), "raw")
write(nil)
for i = 1, check.size(2000) do _G["filler" .. i] = nil end
collectgarbage()
for i = 1, check.size(2000) do _G["other" .. i] = i end
check.equal(read(), nil)

setmetatable(_G, { __index = function(_, name) error("undeclared " .. name) end,
  __newindex = function(_, name) error("read-only " .. name) end })
check.fails("undeclared setting", read)
check.fails("read-only setting", write, 1)
setmetatable(_G, nil)

-- Closures of one function may have different environments.
local function reader(_ENV) return function() return setting end end
local readers = { reader { setting = 1 }, reader { other = 0, setting = 2 },
  reader(setmetatable({}, { __index = { setting = 3 } })) }
for turn = 0, 8 do check.equal(readers[turn % 3 + 1](), turn % 3 + 1) end
debug.setupvalue(readers[1], 1, { setting = "swapped" })
check.equal(readers[1](), "swapped")
