local function counter(...)
  local values, n = { ... }, 0
  return function()
    n = n + 1
    return values[n]
  end
end
local function deep(n) return n == 0 and 0 or deep(n - 1) + 1 end
for value in counter(10, 300) do assert(deep(value) == value) end

local compiled = assert(load("local a <const> = 'text' return function(b) return a .. b end"))
assert(assert(load(string.dump(compiled)))()("!") == "text!")
local _, message = load("return +")
assert(message:find("unexpected symbol"), message)
return "done"
