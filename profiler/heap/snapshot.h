// A heap snapshot: every object that a program can reach, with its size and its named references.
//
// Taking one must cost little time and next to no memory, so a collector only streams records into
// blocks of bytes (writer.h). The graph is rebuilt when a report is made (graph.h), and only then
// is it worked out who keeps what alive (dominators.h).
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace perilune::profiler {

// Captures store the numbers of these two lists: add new kinds at the end.
enum class ObjectKind : std::uint8_t {
  Root,  // The first record. Like a Frame, it is no object and has no size.
  Table,
  String,
  Function,
  Userdata,
  Coroutine,
  Frame,    // A call in progress, which holds its local variables.
  Upvalue,  // The box of a captured variable.
  Code,
  Internal,
};

enum class EdgeKind : std::uint8_t {
  // These have a name.
  Field,
  Entry,  // Under a key that is neither a string nor a list's index. The name describes the key.
  Upvalue,
  Local,
  Internal,
  // These have a number.
  Item,
  UserValue,
  // These have neither.
  Key,
  Metatable,  // It comes first among its object's references.
  Content,    // Of a box, which paths pass through without a word.
  Frame,
  Weak,
  Ephemeron,  // From a weak table's key to its value. In a graph, its label is the table.
  Globals,
  Modules,
  Registry,
  MainThread,
};

inline bool has_name(EdgeKind kind) { return kind <= EdgeKind::Internal; }
inline bool has_label(EdgeKind kind) { return kind <= EdgeKind::UserValue; }

class HeapAnalysis;

struct HeapSnapshot {
  using Emit = std::function<void(std::string_view block)>;

  void for_each_block(const Emit& emit) const {
    if (walk) return walk(emit);
    for (const std::string& block : blocks) emit(block);
  }

  std::vector<std::string> blocks{};
  // In place of the blocks: reads the heap itself, and so is valid only until the program goes on.
  std::function<void(const Emit&)> walk{};
  // Kept by `analyse_heap`, since it takes seconds: that of this snapshot and the next few.
  mutable std::shared_ptr<const HeapAnalysis> analysis{};
  mutable std::size_t analysed = 0;
};

using HeapSnapshotPointer = std::shared_ptr<const HeapSnapshot>;

// The same snapshot, in a form that stays valid.
inline HeapSnapshotPointer stored(const HeapSnapshotPointer& snapshot) {
  if (!snapshot->walk) return snapshot;
  auto copy = std::make_shared<HeapSnapshot>();
  snapshot->walk([&](std::string_view block) { copy->blocks.emplace_back(block); });
  return copy;
}

}  // namespace perilune::profiler
