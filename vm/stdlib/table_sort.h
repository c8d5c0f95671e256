// table.sort.
//
// The sort is not stable, yet programs print tied items in the order that stock Lua leaves them,
// and get away with some invalid order functions there. So whenever the comparisons can be
// observed, this is Sedgewick's median-of-three quicksort, which makes the same ones. Plain numbers
// and strings in their natural order, where ties can't be told apart, are sorted by faster means.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int table_sort(lua_State* L);

}  // namespace perilune
