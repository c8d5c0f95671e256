// The small types that probes, events and profiles share.
#pragma once

#include <cstddef>
#include <cstdint>

namespace perilune::profiler {

using Nanoseconds = std::int64_t;

// A function, zone or synthetic frame. Ids are dense, and never reused while a profiler lives.
// The named ones mean the same in every profile.
enum class FunctionId : std::uint32_t {
  None = 0,  // Never a function's id.
  Root,
  Truncated,
  GarbageCollector,
  Compiler,
  UnfinishedCall,
  Other,
  FirstDefined,
};

// A node of a flame tree, and so the stack that leads to it.
enum class NodeId : std::uint32_t { Root = 0 };

// A kind of allocation. The runtime supplies the names.
enum class TypeId : std::uint8_t {};

// A group of coroutines that share a name. `Main` is the code outside any coroutine.
enum class TaskId : std::uint32_t { Main = 0 };

// One runtime among the several that a profile may cover.
enum class WorkerId : std::uint16_t {};

// A frame's place in its coroutine: from 1 to 2^30, and higher than its caller's.
using StackPosition = std::uint32_t;

// One opening of a zone.
enum class ZoneToken : std::uint64_t { None = 0 };

// One stack of the program. To a runtime it is only a handle.
class Coroutine;

template <typename Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

// A line of the source that `function` is defined in. The default is "no line".
struct SourceLine {
  FunctionId function = FunctionId::None;
  std::uint32_t line = 0;

  friend bool operator==(const SourceLine&, const SourceLine&) = default;
};

}  // namespace perilune::profiler
