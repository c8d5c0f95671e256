local check = require "check"

local max, min = math.maxinteger, math.mininteger

-- Each case runs with its operands as constants, in registers, and one of each.
local function case(left, operator, right, expected)
  local a, b = ("(%q)"):format(left), ("(%q)"):format(right)
  for _, pair in ipairs { { a, b }, { "x", b }, { a, "y" }, { "x", "y" } } do
    local run = assert(load("local x, y = ... return " .. pair[1] .. operator .. pair[2]))
    if type(expected) == "string" then
      check.fails(expected, run, left, right)
    else
      check.equal(run(left, right), expected)
    end
  end
end

case(max, "+", 1, min)
case(min, "-", 1, max)
case(max, "*", 2, -2)
case(1, "+", 1.0, 2.0)
case(1, "-", -2147483648, 2147483649)
case(7, "/", 2, 3.5)
case(4, "/", 2, 2.0)
case(1, "/", 0, math.huge)
case(1, "/", -0.0, -math.huge)
case(7, "//", 2, 3)
case(-7, "//", 2, -4)
case(7, "//", -2, -4)
case(min, "//", -1, min)
case(-7.5, "//", 2, -4.0)
case(1, "//", 0, "attempt to divide by zero")
case(1.0, "//", 0, math.huge)
case(-7, "%", 3, 2)
case(-7, "%", 4, 1)
case(7, "%", -3, -2)
case(min, "%", -1, 0)
case(1 << 40, "%", 7, 2)
case(-5.5, "%", 2, 0.5)
case(-1, "%", math.huge, math.huge)
case(1, "%", -math.huge, -math.huge)
case(1, "%", 0, "attempt to perform 'n%0'")
case(1, "%", 0.0, 0 / 0)
case(2, "^", 2, 4.0)
case(4, "^", 0.5, 2.0)
case(1, "<<", 63, min)
case(1, "<<", 64, 0)
case(-1, ">>", 1, max)
case(-1, ">>", 64, 0)
case(1, ">>", -3, 8)
case(1, "<<", min, 0)
case(1, ">>", min, 0)
case(6.0, "&", 3, 2)
case(1.5, "|", 1, "has no integer representation")
case(2 ^ 63, "~", 1, "has no integer representation")
case("10", "+", 1, 11)
case("0x10", "*", "1.0", 16.0)
case("x", "+", 1, "attempt to add a 'string' with a 'number'")

-- Integers and floats compare by their exact values.
case(max, "<", 2 ^ 63, true)
case(max, "==", 2 ^ 63, false)
case(min, "==", -2 ^ 63, true)
case((1 << 53) + 1, ">", 2 ^ 53, true)
case((1 << 53) + 1, "<=", 2 ^ 53, false)
case(2 ^ 53, ">=", (1 << 53) + 1, false)
case(1, "==", 1.0, true)
case(0.0, "==", -0.0, true)
case("1", "==", 1, false)
case("a\0b", "<", "a\0c", true)
case(1, "<", "2", "attempt to compare number with string")
case(1, ">", "2", "attempt to compare string with number")
