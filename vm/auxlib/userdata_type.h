// Telling a userdata's type without hashing the type's name, for every method call of C modules.
#pragma once

#include <string_view>

#include "runtime/vm.h"

namespace perilune {

// luaL_newmetatable leaves the registry's key in `__name`, already interned. False proves nothing,
// as a metatable may have been registered in another way.
inline bool is_named_userdata(const Vm& vm, const Value& value, std::string_view type) {
  if (value.tag != Tag::Userdata) return false;
  const Table* metatable = value.userdata()->metatable;
  const Value* name = vm.find_metamethod(metatable, Metamethod::Name);
  if (name == nullptr || name->tag != Tag::ShortString || name->string()->view() != type) {
    return false;
  }
  const Value& registered = vm.registry.table()->get(name->string());
  return registered.is_table() && registered.table() == metatable;
}

}  // namespace perilune
