-- A function with very many constructors has the later ones packed. They make the same tables.
local check = require "check"

local filler = "local _ = {" .. ("0,"):rep(20001) .. "} "

local function assert_alike(actual, expected)
  if type(expected) ~= "table" then return check.equal(actual, expected) end
  check.equal(#actual, #expected)
  local key
  for expected_key, value in pairs(expected) do
    key = next(actual, key)
    check.equal(key, expected_key)
    assert_alike(actual[key], value)
  end
  check.equal(next(actual, key), nil)
end

local many_keys = {}
for i = 1, 300 do many_keys[i] = ("k%d = %d"):format(i, i) end

for _, constructor in ipairs {
  "{}",
  "{ 1, -2.5, true, false, 'text', '', '\\0', 1 << 63, 1e308 * 10, 2^53 }",
  "{ nil, nil, 3 }",
  "{ 1, nil }",
  "{ b = 1, a = 2, b = 3, c = 4, c = nil }",
  "{ 1, x = { 2, { y = {} } }, 3, [true] = 4, ['" .. ("long"):rep(20) .. "'] = 5 }",
  "{ [1] = 'a', [2.0] = 'b', [2.5] = 'c', [-1] = 'd' }",
  "{ 'item', [1] = 'key' }",
  "{ { 1 }, ..., { 2 }, { ... }, math.pi, { 3 } }",
  "({ 1, 2 })[2] + #{ 1, 2, 3 }",
  "{" .. table.concat(many_keys, ",") .. "}",
  ("{"):rep(150) .. ("}"):rep(150),
} do
  local expected = load("return " .. constructor)(7)
  local packed = load(filler .. "return " .. constructor)
  assert_alike(packed(7), expected)
  assert_alike(load(string.dump(packed, true))(7), expected)
end

local make = load(filler .. "return { inner = {} }")
assert(make().inner ~= make().inner)
check.fails("data:2: table index is nil", load(filler .. "return {\n[nil] = 1 }", "=data"))

-- The code takes less memory than the tables that it makes.
local source = "return {" .. ("{ id = 1, at = { x = 2, y = 3 } },"):rep(check.size(50000)) .. "}"
local function memory_in_use()
  collectgarbage()
  return collectgarbage("count")
end
local before = memory_in_use()
local chunk = load(source, "=data")
local loaded = memory_in_use()
local records = chunk()
assert(check.stressed or loaded - before < memory_in_use() - loaded)
check.equal(records[#records].at.y, 3)
