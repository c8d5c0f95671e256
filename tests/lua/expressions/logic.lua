-- Every small expression of `and`, `or` and `not`, as a value and as a condition.
local check = require "check"

local function both(a, b) if a then return b end return a end
local function either(a, b) if a then return a end return b end

local forms = {
  ["A and B or C"] = function(a, b, c) return either(both(a, b), c) end,
  ["A or B and C"] = function(a, b, c) return either(a, both(b, c)) end,
  ["(A or B) and C"] = function(a, b, c) return both(either(a, b), c) end,
  ["A and (B or C)"] = function(a, b, c) return both(a, either(b, c)) end,
  ["not (A and B) or C"] = function(a, b, c) return either(not both(a, b), c) end,
  ["(A == B or C) and A"] = function(a, b, c) return both(either(a == b, c), a) end,
  ["not not (A or B) == C"] = function(a, b, c) return (either(a, b) and true or false) == c end,
}
local operands = { "nil", "false", "true", "1", "no", "yes" }
local values = { ["false"] = false, ["true"] = true, ["1"] = 1, no = false, yes = "yes" }

for form, model in pairs(forms) do
  for n = 0, check.size(215, 10) do
    local names = { A = operands[n % 6 + 1], B = operands[n // 6 % 6 + 1],
      C = operands[n // 36 + 1] }
    local text = form:gsub("%u", names)
    local run = assert(load(
      ("local no, yes = ... if %s then return %s, true end return %s, false"):format(
        text, text, text)))
    local expected = model(values[names.A], values[names.B], values[names.C])
    check.values(run(false, "yes"))(expected, not not expected)
  end
end
