#include "vm/stdlib/library_state.h"

#include <new>

namespace perilune {

LibraryState& LibraryState::attach(Vm& vm) {
  auto* state = new (vm.heap.allocate_uncounted(sizeof(LibraryState))) LibraryState(vm);
  const auto release = [](Vm& closing, void* data) {
    static_cast<LibraryState*>(data)->patterns_.clear(closing.heap.allocator);
    closing.heap.allocator.free(data, sizeof(LibraryState));
  };
  vm.libraries = {release, state};
  return *state;
}

void LibraryState::adopt_locale() {
  locale_ = current_character_locale();
  characters_ = CharacterTables();
  patterns_.clear(vm_.heap.allocator);
}

}  // namespace perilune
