-- A call site that has run a builtin calls whatever stands there next.
local check = require "check"

local function replacement() return "replaced" end

local function case(library, name, arguments, expected)
  local path = (library == _G and "" or "library.") .. name
  local site = load(("local library = ... local r = %s(%s) return r"):format(path, arguments))
  local original = library[name]
  for _ = 1, 3 do check.equal(site(library), expected) end
  library[name] = replacement
  local replaced = site(library)
  library[name] = coroutine.running
  local other_builtin = site(library)
  library[name] = original
  check.equal(replaced, "replaced")
  check.equal(other_builtin, (coroutine.running()))
  check.equal(site(library), expected)
end

case(_G, "type", "1", "number")
case(_G, "select", "'#', 1, 2", 2)
case(_G, "select", "2, 1, ...", _G)
case(_G, "assert", "1", 1)
case(_G, "rawget", "{ 5 }, 1", 5)
case(_G, "getmetatable", "1", nil)
case(_G, "setmetatable", "_G, nil", _G)
case(_G, "tostring", "1", "1")
case(_G, "pcall", "print ~= nil", false)
case(math, "floor", "1.5", 1)
case(math, "sqrt", "4", 2.0)
case(math, "max", "1, 2", 2)
case(string, "byte", "'a', 1", 97)
case(string, "sub", "'abc', 2, 2", "b")
case(table, "insert", "{}, 1", nil)

local function sum_pairs(t) local n = 0 for _, v in pairs(t) do n = n + v end return n end
local function sum_ipairs(t) local n = 0 for _, v in ipairs(t) do n = n + v end return n end
local list = { 1, 2, x = 10 }
check.values(sum_pairs(list), sum_ipairs(list))(13, 3)
pairs, ipairs = ipairs, pairs
check.values(sum_pairs(list), sum_ipairs(list))(3, 13)
pairs, ipairs = ipairs, pairs
next = nil
check.equal(sum_pairs(list), 13)
