// The agent's side of vendored/perilune_agent.c.
#include <cstring>

#include "agent/binding.h"
#include "agent/modules.h"

// The two lists run in step, and `names` ends in a null pointer.
extern "C" [[gnu::visibility("default")]] void perilune_agent_bind(const char* const* names,
                                                                   void (*const* functions)(),
                                                                   int registry_index) {
  const auto find = [&](const char* name) -> void* {
    for (std::size_t index = 0; names[index] != nullptr; ++index) {
      if (std::strcmp(names[index], name) == 0) return reinterpret_cast<void*>(functions[index]);
    }
    return nullptr;
  };
  // A refusal is kept, and given to whoever starts a profile.
  perilune::agent::bind(find, registry_index);
}
