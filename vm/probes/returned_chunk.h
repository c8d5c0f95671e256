// The variables of a main chunk that has returned.
//
// They still lie above the top of the stack when the state closes. What they hold was alive to the
// end of the program, and is what a hunt for a leak wants to see.
#pragma once

#include <algorithm>

#include "runtime/vm.h"

namespace perilune::probes {

struct ReturnedChunk {
  // The collector clears the slots that it doesn't mark, so whatever is in them is still valid.
  static ReturnedChunk find(const Thread& main) {
    ReturnedChunk chunk;
    if (main.depth() != 0) return chunk;
    // A function with varargs is copied to above them, and its registers follow the copy.
    for (const Value* slot = main.top; slot < main.stack_limit; ++slot) {
      if (slot->tag != Tag::LuaFunction) continue;
      LuaFunction* const function = slot->lua_function();
      if (chunk.function != nullptr ? function != chunk.function
                                    : function->prototype->first_line != 0)
        continue;
      chunk = {function, main.index_of(slot + 1)};
    }
    if (chunk.function == nullptr) return chunk;
    const Prototype& prototype = *chunk.function->prototype;
    chunk.instruction = static_cast<std::uint32_t>(prototype.base_code.size() - 1);
    const std::uint32_t count = prototype.lines.empty()
                                    ? prototype.register_count
                                    : static_cast<std::uint32_t>(std::ranges::count_if(
                                          prototype.locals, [&](const LocalInfo& local) {
                                            return local.end > chunk.instruction;
                                          }));
    chunk.end = std::min(chunk.base + count, main.index_of(main.stack_limit));
    return chunk;
  }

  LuaFunction* function = nullptr;  // Null if there is none.
  std::uint32_t base = 0;           // Its registers, as indices in the stack.
  std::uint32_t end = 0;
  std::uint32_t instruction = 0;  // Its last.
};

}  // namespace perilune::probes
