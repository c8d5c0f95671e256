#include "vm/interpreter/loops.h"

#include <limits>

#include "runtime/conversion.h"
#include "vm/interpreter/errors.h"

namespace perilune {
namespace {

Value loop_operand(Thread& thread, const Value& operand, const char* role) {
  const Value number = to_number(operand);
  if (!number.is_nil()) return number;
  raise_message(thread, "bad 'for' %s (number expected, got %s)", role,
                display_type(*thread.vm, operand));
}

// The last integer that doesn't pass `limit` in the loop's direction, if there is any.
std::optional<std::int64_t> integer_limit(const Value& limit, bool ascending) {
  if (limit.is_integer()) return limit.integer();
  const double whole = ascending ? std::floor(limit.number()) : std::ceil(limit.number());
  if (const auto exact = exact_integer(whole)) return exact;
  if ((whole > 0) != ascending) return std::nullopt;
  using Limits = std::numeric_limits<std::int64_t>;
  return ascending ? Limits::max() : Limits::min();
}

bool prepare_integer_loop(Thread& thread, Value* loop) {
  const std::int64_t step = loop[2].integer();
  if (step == 0) raise_message(thread, "'for' step is zero");
  const std::int64_t first = loop[0].integer();
  const auto limit = integer_limit(loop_operand(thread, loop[1], "limit"), step > 0);
  if (!limit.has_value() || (step > 0 ? first > *limit : first < *limit)) return false;

  // Unsigned, as the distance may exceed the largest integer.
  const std::uint64_t sign = step > 0 ? 1 : -std::uint64_t{1};
  const std::uint64_t distance = (static_cast<std::uint64_t>(*limit) - loop[0].bits) * sign;
  const std::uint64_t stride = loop[2].bits * sign;
  const std::uint64_t covered = stride == 1 ? distance : distance - distance % stride;
  loop[1] = Value(Tag::Integer, loop[0].bits + covered * sign);
  loop[3] = loop[0];
  return true;
}

}  // namespace

bool prepare_numeric_loop(Thread& thread, Value* loop) {
  if (loop[0].is_integer() && loop[2].is_integer()) return prepare_integer_loop(thread, loop);
  const double limit = loop_operand(thread, loop[1], "limit").as_float();
  const double step = loop_operand(thread, loop[2], "step").as_float();
  const double first = loop_operand(thread, loop[0], "initial value").as_float();
  if (step == 0) raise_message(thread, "'for' step is zero");
  if (step > 0 ? limit < first : first < limit) return false;
  loop[0] = loop[3] = Value::of(first);
  loop[1] = Value::of(limit);
  loop[2] = Value::of(step);
  return true;
}

}  // namespace perilune
