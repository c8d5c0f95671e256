// What the libraries keep for a VM, outside its heap. It is made when first needed.
#pragma once

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/pattern/cache.h"

namespace perilune {

class LibraryState {
 public:
  explicit LibraryState(Vm& vm) : vm_(vm) {}

  CharacterTables& current_characters() {
    if (locale_ != current_character_locale()) [[unlikely]]
      adopt_locale();
    return characters_;
  }

  // Use the program before any Lua code can run: that may look up other patterns.
  [[gnu::always_inline]] const PatternProgram& program_for(String& pattern,
                                                           Caret caret = Caret::Anchors) {
    return patterns_.find(vm_, pattern, caret, current_characters());
  }

  [[gnu::cold]] static LibraryState& attach(Vm& vm);

 private:
  [[gnu::cold]] void adopt_locale();

  Vm& vm_;
  const void* locale_ = current_character_locale();
  CharacterTables characters_;
  PatternCache patterns_;
};

inline LibraryState& library_state(lua_State* L) {
  Vm& vm = vm_of(L);
  if (vm.libraries.data == nullptr) [[unlikely]]
    return LibraryState::attach(vm);
  return *static_cast<LibraryState*>(vm.libraries.data);
}

}  // namespace perilune
