// Finding a border, when there may be several.
//
// These are the rules by which stock Lua 5.4 was seen to choose, and tests/compat/lengths compares
// us with it. The search starts at `length_hint`, which is at first the end of the list:
//
// - If that item is nil, the border is the item before it, or else is found by bisection below.
// - If it is the last before a nil, it is the border.
// - Otherwise bisection above it decides, unless the list's last item is present. Then the search
//   goes on among the other keys, at twice the list's size, four times and so on.
//
// The next search starts from a border in the upper half of a list whose size is a power of two, or
// from the highest key in the list that has been stored to since.

#include <algorithm>
#include <limits>

#include "runtime/table/table.h"

namespace perilune {

std::int64_t Table::search_border() {
  if ((flags & kOnlyAppended) != 0) work_out_list_size();
  const std::uint32_t size = list_size();
  const std::uint32_t start = std::min(length_hint, size);
  if (start > 0 && array[start - 1].is_nil()) return border_below(start);
  if (start < size && array[start].is_nil()) return start;
  if (start < size && array[size - 1].is_nil()) return length_hint = bisect_array(start, size);

  const std::int64_t border = border_past_list();
  // If the items run on without a hole, the next search need not come this far.
  if (border > size && border <= array_capacity &&
      count_present(array + size, array + border) == border - size &&
      count_present(array + border, array + array_capacity) == 0) {
    length_hint = static_cast<std::uint32_t>(border);
  }
  return border;
}

// The list is empty, or its last item is present.
std::int64_t Table::border_past_list() const {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  std::int64_t present = list_size();
  if (get(present + 1).is_nil()) return present;
  present = std::max<std::int64_t>(present, 1);
  std::int64_t absent = present * 2;
  while (!get(absent).is_nil()) {
    if (absent == kLargest) return absent;
    present = absent;
    absent = absent > kLargest / 2 ? kLargest : absent * 2;
  }
  while (absent - present > 1) {
    const std::int64_t middle = present + (absent - present) / 2;
    (get(middle).is_nil() ? absent : present) = middle;
  }
  return present;
}

}  // namespace perilune
