local lpeg, re = require "lpeg", require "re"
local P, R, S, V, C, Ct = lpeg.P, lpeg.R, lpeg.S, lpeg.V, lpeg.C, lpeg.Ct

local function apply(a, operator, b)
  return operator == "+" and a + b or operator == "-" and a - b or a * b
end
local calculator = P {
  "sum",
  sum = lpeg.Cf(V "product" * lpeg.Cg(C(S "+-") * V "product") ^ 0, apply),
  product = lpeg.Cf(V "factor" * lpeg.Cg(C "*" * V "factor") ^ 0, apply),
  factor = R "09" ^ 1 / tonumber + "(" * V "sum" * ")",
}
assert(lpeg.match(calculator, "2*(3+4)-" .. ("("):rep(20) .. "1" .. (")"):rep(20)) == 13)

local words = Ct((C(R "az" ^ 1) + 1) ^ 0):match(("some words "):rep(5000))
local even = lpeg.Cmt(R "09" ^ 1, function(_, position, digits)
  collectgarbage("step")
  return digits % 2 == 0 and position, "even"
end)
print(#words, lpeg.Cs((even + 1) ^ 0):match("1 22 5 48"), re.gsub("hello", "[aeiou]", "<%0>"))
print(#Ct(lpeg.Cc(1) * lpeg.Cc(nil) * lpeg.Cc(3) * lpeg.Cc(4)):match(""))
print(pcall(lpeg.match, P "a" / error, "a"))
print(pcall(P, { V(1) }))
