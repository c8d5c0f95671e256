// The class of each object: its metatable's `__name`, or else the place where that metatable is
// kept. An object without either goes by its type.
#pragma once

#include "profiler/heap/paths.h"

namespace perilune::profiler {

class HeapClasses {
 public:
  using Id = std::uint16_t;

  HeapClasses(const HeapGraph& graph, const HeapPaths& paths);

  [[nodiscard]] Id of(HeapNode node) const { return ids_[node]; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<Id> ids_;
  std::vector<std::string> names_;
};

}  // namespace perilune::profiler
