-- A builtin called straight from Lua agrees with the same one called from C, for any arguments.
local check = require "check"

local arguments = { "nil", "false", "0", "1", "-1", "2", "2.5", "-0.0", "3.0", "1e300", "0/0",
  "math.mininteger", "'2'", "'#'", "''", "'abc'", "{}", "{ 1, 2 }" }
local builtins = { "type", "select", "rawequal", "rawlen", "rawget", "next", "tonumber", "assert",
  "getmetatable", "math.floor", "math.ceil", "math.abs", "math.sqrt", "math.min", "math.max",
  "math.fmod", "math.type", "math.tointeger", "math.sin", "string.byte", "string.len",
  "string.sub", "string.char", "table.insert", "table.remove" }

local makers = {}
for i, text in ipairs(arguments) do makers[i] = load("return " .. text) end

-- As the body of a coroutine, a builtin is called from no instruction.
local function from_c(builtin, ...)
  return coroutine.resume(coroutine.create(builtin), ...)
end

local function summary(ok, ...)
  if not ok then return "error" end
  local results = table.pack(...)
  for i = 1, results.n do
    results[i] = type(results[i]) == "table" and "table" or tostring(results[i]):gsub("-nan", "nan")
  end
  return table.concat(results, ",")
end

for _, name in ipairs(builtins) do
  local builtin = load("return " .. name)()
  for count, list in pairs { [0] = "", "a", "a, b", "a, b, b" } do
    local all = load(("local a, b = ... return select(1, 0, %s(%s))"):format(name, list))
    local two = load(("local a, b = ... local x, y = %s(%s) return x, y"):format(name, list))
    local function first_two(ok, x, y) return ok, x, y end
    local function without_zero(ok, _, ...) return ok, ... end
    for i = 1, count >= 1 and #makers or 1, check.size(1, 5) do
      for j = 1, count >= 2 and #makers or 1, check.size(count == 3 and 3 or 1, 7) do
        local a, b = makers[i], makers[j]
        local expected = table.pack(from_c(builtin, table.unpack({ a(), b(), (b()) }, 1, count)))
        local where = ("%s(%s) with %s, %s"):format(name, list, arguments[i], arguments[j])
        assert(summary(without_zero(pcall(all, a(), b())))
          == summary(table.unpack(expected, 1, expected.n)), where)
        assert(summary(pcall(two, a(), b())) == summary(first_two(table.unpack(expected, 1, 3))),
          where)
      end
    end
  end
end
