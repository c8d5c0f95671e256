#include "vm/stdlib/library_state.h"

#include <new>

namespace perilune {

LibraryState& LibraryState::attach(Vm& vm) {
  auto* state = new (vm.heap.allocate_internal(sizeof(LibraryState))) LibraryState(vm);
  const auto release = [](Vm& closing, void* data) {
    static_cast<LibraryState*>(data)->~LibraryState();
    closing.heap.free_internal(data, sizeof(LibraryState));
    closing.libraries = {};
  };
  const auto drop_caches = [](Vm& /*vm*/, void* data) {
    static_cast<LibraryState*>(data)->patterns_.clear();
  };
  vm.libraries = {release, state, drop_caches};
  return *state;
}

void LibraryState::adopt_locale() {
  locale_ = current_character_locale();
  characters_ = CharacterTables();
  patterns_.clear();
}

}  // namespace perilune
