// The math library, with the functions that Lua 5.3 deprecated and Debian's build keeps.

#include <cmath>
#include <numbers>

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/math_random.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

template <double (*kFunction)(double)>
int math_unary(lua_State* L) {
  return push_number(L, kFunction(number_argument(L, 1)));
}

double to_degrees(double radians) { return radians * (180 / std::numbers::pi); }
double to_radians(double degrees) { return degrees * (std::numbers::pi / 180); }

// As an integer, if it fits one.
int push_whole_number(lua_State* L, double whole) {
  const std::optional<std::int64_t> integer = exact_integer(whole);
  return integer ? push_integer(L, *integer) : push_number(L, whole);
}

template <double (*kRound)(double)>
int math_round(lua_State* L) {
  const Value& value = argument_at(L, 1);
  if (value.is_integer()) return push_value(L, value);
  return push_whole_number(L, kRound(number_argument(L, 1)));
}

int math_abs(lua_State* L) {
  const Value& value = argument_at(L, 1);
  if (!value.is_integer()) return push_number(L, std::fabs(number_argument(L, 1)));
  return push_integer(L, value.integer() < 0 ? wrapping_negate(value.integer()) : value.integer());
}

int math_modf(lua_State* L) {
  if (argument_at(L, 1).is_integer()) {
    push_value(L, stack_slot(L, 1));
    return 1 + push_number(L, 0);
  }
  const double value = number_argument(L, 1);
  const double whole = std::trunc(value);
  push_whole_number(L, whole);
  return 1 + push_number(L, value == whole ? 0 : value - whole);  // infinities have no fraction
}

int math_fmod(lua_State* L) {
  if (!argument_at(L, 1).is_integer() || !argument_at(L, 2).is_integer()) {
    const double divisor = number_argument(L, 2);
    return push_number(L, std::fmod(number_argument(L, 1), divisor));
  }
  const std::int64_t divisor = integer_argument(L, 2);
  require_argument(L, divisor != 0, 2, "zero");
  // The smallest integer would trap with -1.
  return push_integer(L, divisor == -1 ? 0 : integer_argument(L, 1) % divisor);
}

int math_atan(lua_State* L) {
  const double y = number_argument(L, 1);
  return push_number(L, std::atan2(y, is_omitted(L, 2) ? 1 : number_argument(L, 2)));
}

int math_log(lua_State* L) {
  const double value = number_argument(L, 1);
  if (is_omitted(L, 2)) return push_number(L, std::log(value));
  const double base = number_argument(L, 2);
  if (base == 2) return push_number(L, std::log2(value));
  if (base == 10) return push_number(L, std::log10(value));
  return push_number(L, std::log(value) / std::log(base));
}

bool is_argument_less(lua_State* L, int left, int right) {
  const Value& a = stack_slot(L, left);
  const Value& b = stack_slot(L, right);
  if (a.is_number() && b.is_number()) return number_less(a, b);
  return lua_compare(L, left, right, LUA_OPLT) != 0;
}

// Like stock Lua's, these take any values that `<` can order.
template <bool kGreatest>
int math_extreme(lua_State* L) {
  any_argument(L, 1);
  const int count = argument_count(L);
  int best = 1;
  for (int other = 2; other <= count; ++other) {
    if (kGreatest ? is_argument_less(L, best, other) : is_argument_less(L, other, best))
      best = other;
  }
  return push_value(L, stack_slot(L, best));
}

int math_tointeger(lua_State* L) {
  const std::optional<std::int64_t> integer = exact_integer(to_number(any_argument(L, 1)));
  return integer ? push_integer(L, *integer) : push_nil(L);
}

int math_type(lua_State* L) {
  const Value& value = any_argument(L, 1);
  return value.is_number() ? push_string(L, value.is_integer() ? "integer" : "float") : push_nil(L);
}

int math_ult(lua_State* L) {
  const auto left = static_cast<std::uint64_t>(integer_argument(L, 1));
  return push_boolean(L, left < static_cast<std::uint64_t>(integer_argument(L, 2)));
}

int math_pow(lua_State* L) {
  const double base = number_argument(L, 1);
  return push_number(L, std::pow(base, number_argument(L, 2)));
}

int math_frexp(lua_State* L) {
  int exponent = 0;
  push_number(L, std::frexp(number_argument(L, 1), &exponent));
  return 1 + push_integer(L, exponent);
}

int math_ldexp(lua_State* L) {
  const double fraction = number_argument(L, 1);
  return push_number(L, std::ldexp(fraction, static_cast<int>(integer_argument(L, 2))));
}

constexpr luaL_Reg kMathFunctions[] = {
    {"abs", math_abs},
    {"acos", math_unary<::acos>},
    {"asin", math_unary<::asin>},
    {"atan", math_atan},
    {"ceil", math_round<::ceil>},
    {"cos", math_unary<::cos>},
    {"deg", math_unary<to_degrees>},
    {"exp", math_unary<::exp>},
    {"floor", math_round<::floor>},
    {"fmod", math_fmod},
    {"log", math_log},
    {"max", math_extreme<true>},
    {"min", math_extreme<false>},
    {"modf", math_modf},
    {"rad", math_unary<to_radians>},
    {"sin", math_unary<::sin>},
    {"sqrt", math_unary<::sqrt>},
    {"tan", math_unary<::tan>},
    {"tointeger", math_tointeger},
    {"type", math_type},
    {"ult", math_ult},
    // Deprecated.
    {"atan2", math_atan},
    {"cosh", math_unary<::cosh>},
    {"frexp", math_frexp},
    {"ldexp", math_ldexp},
    {"log10", math_unary<::log10>},
    {"pow", math_pow},
    {"sinh", math_unary<::sinh>},
    {"tanh", math_unary<::tanh>},
};

}  // namespace
}  // namespace perilune

int luaopen_math(lua_State* L) {
  using namespace perilune;
  record_intrinsics(L, {{Intrinsic::MathAbs, math_abs},
                        {Intrinsic::MathCeil, math_round<::ceil>},
                        {Intrinsic::MathCos, math_unary<::cos>},
                        {Intrinsic::MathFloor, math_round<::floor>},
                        {Intrinsic::MathMax, math_extreme<true>},
                        {Intrinsic::MathMin, math_extreme<false>},
                        {Intrinsic::MathSin, math_unary<::sin>},
                        {Intrinsic::MathSqrt, math_unary<::sqrt>},
                        {Intrinsic::MathType, math_type}});
  push_module(L, kMathFunctions);
  add_random_functions(L);
  push_number(L, std::numbers::pi);
  lua_setfield(L, -2, "pi");
  push_number(L, HUGE_VAL);
  lua_setfield(L, -2, "huge");
  set_integer_field(L, "maxinteger", LUA_MAXINTEGER);
  set_integer_field(L, "mininteger", LUA_MININTEGER);
  return 1;
}
