// What the writer and the reader of a snapshot's records agree on. docs/formats.md has the layout.
#pragma once

#include <array>

#include "profiler/heap/snapshot.h"

namespace perilune::profiler {

// The first byte of a record.
enum class HeapRecord : std::uint8_t {
  FirstObject = 0,  // Plus its ObjectKind.
  FirstEdge = 32,   // Plus its EdgeKind.
  Name = 64,
  Place,
  // These four are about the last object.
  Named,
  Text,
  DefinedAt,
  AllocatedAt,
  End,
};

// Longer strings and names are cut.
inline constexpr std::size_t kLongestHeapText = 80;
inline constexpr std::size_t kLongestHeapName = 1024;
// A label shares 32 bits with its kind.
inline constexpr std::uint32_t kLabelBits = 27;
inline constexpr std::uint32_t kLargestLabel = (1U << kLabelBits) - 1;

// An id is stored as its distance from the last one in the same role. The objects of one class
// mostly share a metatable, and were made in turn, so that is often a single byte.
class RecentIds {
 public:
  std::uint64_t& of_object() { return object_; }
  std::uint64_t& of_edge(EdgeKind kind, std::uint32_t label) {
    const std::uint32_t name = has_name(kind) ? label : 0;
    return edges_[(static_cast<std::uint32_t>(kind) + (name * 19)) % edges_.size()];
  }

 private:
  std::uint64_t object_ = 0;
  std::array<std::uint64_t, 256> edges_{};
};

}  // namespace perilune::profiler
