// What the libraries keep for a VM, outside its objects. It is made when first needed.
#pragma once

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/pattern/cache.h"

namespace perilune {

class LibraryState {
 public:
  explicit LibraryState(Vm& vm) : patterns_(vm) {}

  CharacterTables& current_characters() {
    follow_locale();
    return characters_;
  }

  // Programs depend on the locale, so ask for `current_characters` before looking one up.
  PatternCache& patterns() { return patterns_; }
  [[gnu::always_inline]] const PatternProgram* recent_program(const String& pattern, Caret caret) {
    follow_locale();
    return patterns_.find_recent(pattern, caret);
  }

  [[gnu::cold]] static LibraryState& attach(Vm& vm);

 private:
  void follow_locale() {
    if (locale_ != current_character_locale()) [[unlikely]]
      adopt_locale();
  }
  [[gnu::cold]] void adopt_locale();

  const void* locale_ = current_character_locale();
  PatternCache patterns_;
  CharacterTables characters_;
};

inline LibraryState& library_state(lua_State* L) {
  Vm& vm = vm_of(L);
  if (vm.libraries.data == nullptr) [[unlikely]]
    return LibraryState::attach(vm);
  return *static_cast<LibraryState*>(vm.libraries.data);
}

}  // namespace perilune
