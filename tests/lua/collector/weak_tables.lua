local check = require "check"

local function count(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
end
local kept = {}

local values = setmetatable({ {}, kept, "text", 1, print, x = {}, y = kept }, { __mode = "v" })
local keys = setmetatable({ [{}] = 1, [kept] = {}, [("s"):rep(99)] = {}, {} }, { __mode = "k" })
local both = setmetatable({ [{}] = kept, [kept] = {}, x = kept }, { __mode = "kv" })
collectgarbage()
check.values(count(values), values[1], values.x, values.y)(5, nil, nil, kept)
check.values(count(keys), count(both))(3, 1)

-- A value keeps its key alive only if something else reaches the key.
local ephemerons = setmetatable({}, { __mode = "k" })
local head = {}
do
  local key = head
  for _ = 1, 100 do
    local following = {}
    ephemerons[key], key = { following, key }, following
  end
end
collectgarbage()
check.equal(count(ephemerons), 100)
head = nil
collectgarbage()
check.equal(count(ephemerons), 0)

-- The mode may come after the metatable is set, and may go again.
local events = {}
local late = setmetatable({ {}, field = {} }, events)
events.__mode = "v"
collectgarbage()
check.equal(count(late), 0)
events.__mode = nil
late.field = {}
collectgarbage()
check.equal(count(late), 1)

-- A cleared entry is absent for metamethods too.
local cache = setmetatable({ {}, x = {} }, { __mode = "v", __index = function() return "gone" end })
collectgarbage()
check.values(cache[1], cache.x)("gone", "gone")
