#include "vm/interpreter/operations.h"

#include <utility>

#include "runtime/conversion.h"
#include "runtime/table/table_key.h"
#include "vm/interpreter/arithmetic.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/errors.h"

namespace perilune {
namespace {

// A longer chain of `__index` or `__newindex` tables is taken to be a loop.
constexpr int kMaxIndexChain = 2000;

template <typename... Arguments>
Value* push_call(Thread& thread, const Value& function, const Arguments&... arguments) {
  Value* slot = thread.top;
  thread.push(function);
  (thread.push(arguments), ...);
  return slot;
}

Value* push_binary_call(Thread& thread, Metamethod which, const Value& left, const Value& right) {
  const Value* metamethod = thread.vm->find_metamethod(left, which);
  if (metamethod == nullptr) metamethod = thread.vm->find_metamethod(right, which);
  return metamethod != nullptr ? push_call(thread, *metamethod, left, right) : nullptr;
}

template <int... kIndex>
Value apply_operator(Metamethod operation, const Value& left, const Value& right,
                     std::integer_sequence<int, kIndex...> /*operators*/) {
  static constexpr Value (*kOperators[])(
      const Value&, const Value&) = {Operator<static_cast<Metamethod>(kIndex)>::apply...};
  return kOperators[static_cast<int>(operation)](left, right);
}

bool is_joinable(const Value& value) { return value.is_string() || value.is_number(); }

Value take_result(Thread& thread, Value* function) {
  call(thread, function, 1);
  return *--thread.top;
}

}  // namespace

Value* begin_get(Thread& thread, const Value& object, const Value& key, Value& result) {
  const Value* holder = &object;
  for (int links = 0; links < kMaxIndexChain; ++links) {
    if (holder->is_table()) {
      if (const Value& found = holder->table()->get(key); !found.is_nil()) {
        result = found;
        return nullptr;
      }
    }
    const Value* fallback = thread.vm->find_metamethod(*holder, Metamethod::Index);
    if (fallback == nullptr) {
      if (!holder->is_table()) raise_type_error(thread, *holder, "index");
      result.set_nil();
      return nullptr;
    }
    if (fallback->is_function()) return push_call(thread, *fallback, *holder, key);
    holder = fallback;
  }
  raise_message(thread, "'__index' chain too long; possible loop");
}

void raw_set(Thread& thread, Table& table, const Value& key, const Value& value, KeyOrigin origin) {
  if (const char* fault = key_fault(key)) raise_message(thread, "%s", fault);
  table.set(*thread.vm, key, value, origin);
}

Value* begin_set(Thread& thread, const Value& object, const Value& key, const Value& value,
                 KeyOrigin origin) {
  Vm& vm = *thread.vm;
  const Value* holder = &object;
  for (int links = 0; links < kMaxIndexChain; ++links) {
    const Value* fallback = vm.find_metamethod(*holder, Metamethod::NewIndex);
    if (holder->is_table() && (fallback == nullptr || !holder->table()->get(key).is_nil())) {
      // Above `top` only an emergency collection sees it, which is what may run. A weak metatable
      // could lose it otherwise.
      *thread.top = *holder;
      raw_set(thread, *holder->table(), key, value, origin);
      return nullptr;
    }
    if (fallback == nullptr) raise_type_error(thread, *holder, "index");
    if (fallback->is_function()) return push_call(thread, *fallback, *holder, key, value);
    holder = fallback;
  }
  raise_message(thread, "'__newindex' chain too long; possible loop");
}

Value* begin_arithmetic(Thread& thread, Metamethod operation, const Value& left, const Value& right,
                        Value& result) {
  constexpr int kOperatorCount = static_cast<int>(Metamethod::BitNot) + 1;
  const Value number =
      apply_operator(operation, left, right, std::make_integer_sequence<int, kOperatorCount>());
  if (!number.is_nil()) {
    result = number;
    return nullptr;
  }
  const bool divides_by_zero = left.is_integer() && right.is_integer();
  Value* function = divides_by_zero ? nullptr : push_binary_call(thread, operation, left, right);
  if (function == nullptr) raise_arithmetic_error(thread, operation, left, right);
  return function;
}

Value* begin_length(Thread& thread, const Value& object, Value& result) {
  if (object.is_string()) {
    result = Value::of(static_cast<std::int64_t>(object.string()->length));
    return nullptr;
  }
  if (const Value* metamethod = thread.vm->find_metamethod(object, Metamethod::Length)) {
    return push_call(thread, *metamethod, object, object);
  }
  if (!object.is_table()) raise_type_error(thread, object, "get length of");
  result = Value::of(object.table()->length());
  return nullptr;
}

Value* begin_compare(Thread& thread, Metamethod relation, const Value& left, const Value& right,
                     bool& result) {
  if (left.tag == Tag::LongString && right.tag == Tag::LongString && left.bits != right.bits) {
    const std::size_t a = left.string()->length, b = right.string()->length;
    thread.vm->charge(work::of_bytes(relation != Metamethod::Equal || a == b ? std::min(a, b) : 0));
  }
  if (relation == Metamethod::Equal) {
    result = raw_equal(left, right);
    if (result || left.tag != right.tag || (!left.is_table() && left.tag != Tag::Userdata)) {
      return nullptr;
    }
    Value* function = push_binary_call(thread, relation, left, right);
    result = function != nullptr;
    return function;
  }
  const bool strict = relation == Metamethod::Less;
  if (left.is_number() && right.is_number()) {
    result = strict ? number_less(left, right) : number_less_equal(left, right);
    return nullptr;
  }
  if (left.is_string() && right.is_string()) {
    result = compare_strings(*left.string(), *right.string()) < (strict ? 0 : 1);
    return nullptr;
  }
  Value* function = push_binary_call(thread, relation, left, right);
  result = function != nullptr;
  // As in Lua 5.3, `a <= b` falls back on `not (b < a)`.
  if (!result && !strict) function = push_binary_call(thread, Metamethod::Less, right, left);
  if (function == nullptr) raise_order_error(thread, left, right);
  return function;
}

String* join_strings(Vm& vm, const Value* first, const Value* last) {
  // Short results are written here as they are measured.
  char buffer[256 + kMaxNumberText];
  std::size_t length = 0;
  for (const Value* piece = first; piece != last; ++piece) {
    const bool fits = length <= sizeof buffer - kMaxNumberText;
    if (piece->is_string()) {
      const std::string_view text = piece->string()->view();
      // A string's cell is a whole number of granules, so one granule can always be read.
      if (fits && text.size() <= Heap::kGranule) {
        std::memcpy(buffer + length, text.data(), Heap::kGranule);
      } else if (length + text.size() <= sizeof buffer) {
        std::memcpy(buffer + length, text.data(), text.size());
      }
      length += text.size();
    } else if (piece->is_number()) {
      length += format_number(*piece, fits ? buffer + length : buffer).size();
    } else {
      return nullptr;
    }
  }
  if (length <= sizeof buffer - kMaxNumberText) return make_string(vm, {buffer, length});

  String* joined = make_long_string(vm, length);
  char* out = joined->data();
  for (const Value* piece = first; piece != last; ++piece) {
    const std::string_view text =
        piece->is_string() ? piece->string()->view() : format_number(*piece, buffer);
    std::memcpy(out, text.data(), text.size());
    out += text.size();
  }
  return joined;
}

Value* begin_concat(Thread& thread, Value* first) {
  while (thread.top - first > 1) {
    Value* run = thread.top;
    while (run != first && is_joinable(run[-1])) --run;
    if (thread.top - run < 2) {
      const Value& left = thread.top[-2];
      const Value& right = thread.top[-1];
      if (Value* function = push_binary_call(thread, Metamethod::Concat, left, right))
        return function;
      raise_type_error(thread, is_joinable(left) ? right : left, "concatenate");
    }
    *run = Value::of(join_strings(*thread.vm, run, thread.top));
    thread.top = run + 1;
  }
  return nullptr;
}

Value get_index(Thread& thread, const Value& object, const Value& key) {
  Value result = kNil;
  Value* function = begin_get(thread, object, key, result);
  return function != nullptr ? take_result(thread, function) : result;
}

void set_index(Thread& thread, const Value& object, const Value& key, const Value& value,
               KeyOrigin origin) {
  if (Value* function = begin_set(thread, object, key, value, origin)) call(thread, function, 0);
}

Value arithmetic(Thread& thread, Metamethod operation, const Value& left, const Value& right) {
  Value result = kNil;
  Value* function = begin_arithmetic(thread, operation, left, right, result);
  return function != nullptr ? take_result(thread, function) : result;
}

Value length_of(Thread& thread, const Value& object) {
  Value result = kNil;
  Value* function = begin_length(thread, object, result);
  return function != nullptr ? take_result(thread, function) : result;
}

bool compare(Thread& thread, Metamethod relation, const Value& left, const Value& right) {
  bool result = false;
  Value* function = begin_compare(thread, relation, left, right, result);
  return function != nullptr ? take_result(thread, function).is_true() == result : result;
}

void concat(Thread& thread, int count) {
  const std::uint32_t first = thread.index_of(thread.top - count);
  while (Value* function = begin_concat(thread, thread.stack + first)) {
    call(thread, function, 1);
    absorb_concat_result(thread);
  }
}

}  // namespace perilune
