// Zeroed memory straight from the system, which supplies each page when it is first written. It
// grows without being copied.
#pragma once

#include <cstddef>

namespace perilune::profiler {

class Pages {
 public:
  Pages() = default;
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { release(); }

  // It may move. False, with nothing changed, if there is no room. Where the process's address
  // space is limited, all Pages together leave most of it to the program.
  [[nodiscard]] bool grow_to(std::size_t bytes);
  void release();
  // Large pages are far cheaper to supply, for memory that is likely to be filled.
  void prefer_large_pages() const;

  [[nodiscard]] void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace perilune::profiler
