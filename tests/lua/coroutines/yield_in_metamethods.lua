-- Each operator suspends in its metamethod, and takes the resumer's value as the result.
local check = require "check"

local events = {}
for name in ([[add sub mul div mod pow idiv band bor bxor shl shr unm bnot len concat eq lt le
    index newindex call]]):gmatch("%a+") do
  events["__" .. name] = function() return (coroutine.yield(name)) end
end

local function case(code, event, reply, expected)
  local run = coroutine.wrap(load("local a, b = ... local kept = 'kept' " .. code .. ", kept"))
  check.values(run(setmetatable({}, events), setmetatable({}, events)))(event)
  collectgarbage("step")
  check.values(run(reply))(expected, "kept")
end

for operator, event in pairs { ["+"] = "add", ["-"] = "sub", ["*"] = "mul", ["/"] = "div",
  ["%"] = "mod", ["^"] = "pow", ["//"] = "idiv", ["&"] = "band", ["|"] = "bor", ["~"] = "bxor",
  ["<<"] = "shl", [">>"] = "shr", [".."] = "concat" } do
  case("return a " .. operator .. " b", event, 1, 1)
  case("return a " .. operator .. " 2", event, 2, 2)
  case("return 2.0 " .. operator .. " a", event, 3, 3)
end
case("return -a", "unm", 1, 1)
case("return ~a", "bnot", 1, 1)
case("return #a", "len", 1, 1)
case("return 'x' .. 'y' .. a .. 'z'", "concat", "r", "xyr")
case("return a.field", "index", 1, 1)
case("return a[1]", "index", 1, 1)
case("return a[b]", "index", 1, 1)
case("return a:method()", "index", type, "table")
case("local _ENV = a return global", "index", 1, 1)
case("a.field = 1 return rawget(a, 'field')", "newindex", 1, nil)
case("a[1] = 1 return rawget(a, 1)", "newindex", 1, nil)
case("return a()", "call", 1, 1)

for test, event in pairs { ["a == b"] = "eq", ["a < b"] = "lt", ["a <= b"] = "le",
  ["a > 1"] = "lt", ["a >= 1.5"] = "le", ["1 < a"] = "lt" } do
  for _, reply in ipairs { 0, false } do
    case("return " .. test, event, reply, reply == 0)
    case("return not (" .. test .. ")", event, reply, reply ~= 0)
    case("local r = 'no' if " .. test .. " then r = 'yes' end return r", event, reply,
      reply and "yes" or "no")
  end
end

-- The metamethod may be `yield` itself.
local run = coroutine.wrap(function()
  local direct = setmetatable({}, { __index = coroutine.yield, __lt = coroutine.yield })
  return direct.key, direct < 1
end)
check.values(select(2, run()), select(2, run("value")), run(nil))("key", 1, "value", false)
