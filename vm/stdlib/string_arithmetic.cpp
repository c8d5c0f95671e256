#include "vm/stdlib/string_arithmetic.h"

#include "vm/interpreter/operations.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

int compute_with_numerals(lua_State* L, Metamethod operation) {
  const Value left = to_number(argument_at(L, 1));
  const Value right = to_number(argument_at(L, 2));
  if (!left.is_nil() && !right.is_nil()) {
    return push_value(L, arithmetic(Thread::of(L), operation, left, right));
  }
  lua_settop(L, 2);
  // The VM stopped at the left operand's metamethod, so the right one's has not had its turn.
  const char* name = kMetamethodNames[static_cast<int>(operation)];
  if (stack_slot(L, 2).is_string() || luaL_getmetafield(L, 2, name) == LUA_TNIL) {
    library_error(L, "attempt to %s a '%s' with a '%s'", name + 2, luaL_typename(L, 1),
                  luaL_typename(L, 2));
  }
  lua_insert(L, 1);
  lua_call(L, 2, 1);
  return 1;
}

template <Metamethod kOperation>
int string_operator(lua_State* L) {
  return compute_with_numerals(L, kOperation);
}

template <Metamethod... kOperations>
constexpr luaL_Reg kStringOperators[sizeof...(kOperations)] = {
    {kMetamethodNames[static_cast<int>(kOperations)], string_operator<kOperations>}...};

}  // namespace

void add_string_arithmetic(lua_State* L) {
  using enum Metamethod;
  set_functions(
      L, kStringOperators<Add, Subtract, Multiply, Modulo, Power, Divide, FloorDivide, Negate>);
}

}  // namespace perilune
