#include "vm/stdlib/table_sort.h"

#include <algorithm>
#include <climits>
#include <clocale>
#include <cmath>

#include "vm/interpreter/calls.h"
#include "vm/stdlib/list_argument.h"

namespace perilune {
namespace {

// The order function may change the list or collect, so the items being compared are held on the
// stack, and every access to the list is checked.
class Quicksort {
 public:
  Quicksort(lua_State* L, const ListArgument& list)
      : state_(L), list_(list), has_order_(!is_omitted(L, kOrder)) {
    lua_settop(L, kRight);
  }

  void sort(std::int64_t low, std::int64_t high) {
    while (low < high) {
      order_ends(low, high);
      if (high - low == 1) return;
      const std::int64_t middle = choose_middle(low, high);
      order_middle(low, middle, high);
      if (high - low == 2) return;
      const std::int64_t split = partition(low, middle, high);
      const std::int64_t smaller = std::min(split - low, high - split);
      // Recursing into the smaller part bounds the depth.
      if (split - low < high - split) {
        sort(low, split - 1);
        low = split + 1;
      } else {
        sort(split + 1, high);
        high = split - 1;
      }
      if ((high - low) / kLopsidedRatio > smaller) note_lopsided_split();
    }
  }

 private:
  enum Slot { kOrder = 2, kPivot, kLeft, kRight };

  // A split this uneven suggests an input that defeats the middle item as a pivot.
  static constexpr std::int64_t kLopsidedRatio = 128;

  // A fixed seed keeps call counts the same from run to run. Only an input that keeps defeating
  // that too, and so may have been made to, gets a seed that it can't know, unless
  // work is being counted.
  static constexpr int kSuspiciousSplits = 32;

  void note_lopsided_split() {
    if (++lopsided_splits_ == 1) scramble_ = 1;
    if (lopsided_splits_ == kSuspiciousSplits && !vm_of(state_).counts_lines)
      scramble_ = reinterpret_cast<std::uintptr_t>(this) | 1;
  }

  std::int64_t choose_middle(std::int64_t low, std::int64_t high) {
    const std::int64_t quarter = (high - low) / 4;
    if (scramble_ == 0 || high - low < kLopsidedRatio) return (low + high) / 2;
    scramble_ *= 0xd1342543de82ef95;  // a Lehmer generator, with Steele and Vigna's multiplier
    return low + quarter + static_cast<std::int64_t>(scramble_ >> 32) % (2 * quarter);
  }

  void load(Slot slot, std::int64_t index) const {
    const Value item = list_.item(index);
    stack_slot(state_, slot) = item;
  }

  void store(std::int64_t index, Slot slot) const {
    push_value(state_, stack_slot(state_, slot));
    list_.pop_into(index);
  }

  [[gnu::always_inline]] bool precedes(Slot first, Slot second) const {
    const Value& a = stack_slot(state_, first);
    const Value& b = stack_slot(state_, second);
    if (!has_order_) {
      if (a.is_number() && b.is_number()) return number_less(a, b);
      return lua_compare(state_, first, second, LUA_OPLT) != 0;
    }
    Thread& thread = Thread::of(state_);
    Value* order = thread.top;
    order[0] = stack_slot(state_, kOrder);
    order[1] = a;
    order[2] = b;
    thread.top = order + 3;
    call(thread, order, 1);
    return (--thread.top)->is_true();
  }

  // Swaps the items held in kLeft and kRight, which came from these places.
  void exchange(std::int64_t left, std::int64_t right) const {
    store(left, kRight);
    store(right, kLeft);
  }

  bool order_ends(std::int64_t low, std::int64_t high) const {
    load(kLeft, low);
    load(kRight, high);
    const bool reversed = precedes(kRight, kLeft);
    if (reversed) exchange(low, high);
    return reversed;
  }

  void order_middle(std::int64_t low, std::int64_t middle, std::int64_t high) const {
    if (!order_ends(low, middle)) order_ends(middle, high);
  }

  [[noreturn]] void reject_order() const {
    library_error(state_, "invalid order function for sorting");
  }

  // The ends already bound the pivot, so a valid order stops both scans inside the range.
  std::int64_t partition(std::int64_t low, std::int64_t middle, std::int64_t high) const {
    const std::int64_t parked = high - 1;
    load(kPivot, middle);
    load(kRight, parked);
    store(middle, kRight);
    store(parked, kPivot);
    for (std::int64_t left = low, right = parked;; exchange(left, right)) {
      for (load(kLeft, ++left); precedes(kLeft, kPivot); load(kLeft, ++left)) {
        if (left == parked) reject_order();
      }
      for (load(kRight, --right); precedes(kPivot, kRight); load(kRight, --right)) {
        if (right < left) reject_order();
      }
      if (right < left) {
        store(parked, kLeft);
        store(left, kPivot);
        return left;
      }
    }
  }

  lua_State* state_;
  ListArgument list_;
  bool has_order_;
  std::uint64_t scramble_ = 0;
  std::int64_t lopsided_splits_ = 0;
};

// NaN has no order, and the two zeros tie although they differ.
bool is_plain_float(const Value& value) {
  return value.is_float() && !std::isnan(value.number()) &&
         (value.number() != 0 || !std::signbit(value.number()));
}

bool collates_by_bytes() {
  if (uselocale(nullptr) != LC_GLOBAL_LOCALE) return false;
  const std::string_view locale = std::setlocale(LC_COLLATE, nullptr);
  return locale == "C" || locale == "POSIX";
}

// False, with nothing done, unless the items are all of one plain kind.
bool sort_plain_items(std::span<Value> items) {
  const auto sort_by = [items](auto key) {
    std::sort(items.begin(), items.end(),
              [key](const Value& a, const Value& b) { return key(a) < key(b); });
    return true;
  };
  if (std::ranges::all_of(items, &Value::is_integer)) {
    return sort_by([](const Value& item) { return item.integer(); });
  }
  if (std::ranges::all_of(items, is_plain_float)) {
    return sort_by([](const Value& item) { return item.number(); });
  }
  return std::ranges::all_of(items, &Value::is_string) && collates_by_bytes() &&
         sort_by([](const Value& item) { return item.string()->view(); });
}

}  // namespace

int table_sort(lua_State* L) {
  const ListArgument list(L, 1, ListArgument::kEdit);
  const std::int64_t length = list.length();
  if (length < 2) return 0;
  require_argument(L, length < INT_MAX, 1, "array too big");
  vm_of(L).charge(work::of_sorting(length));
  if (is_omitted(L, 2)) {
    const std::span<Value> items = list.slots(1, length, ListArgument::kUnchecked);
    if (!items.empty() && sort_plain_items(items)) {
      list.rearranged(items);
      return 0;
    }
  } else {
    luaL_checktype(L, 2, LUA_TFUNCTION);
  }
  lua_settop(L, 2);
  Quicksort(L, list).sort(1, length);
  return 0;
}

}  // namespace perilune
