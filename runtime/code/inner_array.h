// An array that lies further on in the allocation that holds this.
//
// It takes half the room of a span, which counts in an object that has many. It finds its items by
// their distance, so it can't be copied.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace perilune {

template <typename T>
class InnerArray {
 public:
  // The items' distance is a multiple of the first, and less than the second.
  static constexpr std::size_t kAlignment = alignof(std::uint32_t);
  static constexpr std::size_t kReach = kAlignment << 32U;

  InnerArray() = default;
  InnerArray(const InnerArray&) = delete;
  InnerArray& operator=(const InnerArray&) = delete;
  ~InnerArray() = default;

  void place(T* items, std::size_t count) {
    const std::uintptr_t bytes = reinterpret_cast<std::uintptr_t>(items) - address();
    distance_ = static_cast<std::uint32_t>(bytes / kAlignment);
    size_ = static_cast<std::uint32_t>(count);
  }

  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(address() + (distance_ * kAlignment));
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size_; }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  [[nodiscard]] std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(this); }

  std::uint32_t distance_;
  std::uint32_t size_;
};

// Hands out consecutive arrays from `memory`, or only measures them if that is null.
class ArrayLayout {
 public:
  explicit ArrayLayout(void* memory) : memory_(static_cast<char*>(memory)) {}

  template <typename T>
  T* take(std::size_t count) {
    constexpr std::size_t kAlignment = std::max(alignof(T), InnerArray<T>::kAlignment);
    const std::size_t start = (size_ + kAlignment - 1) / kAlignment * kAlignment;
    size_ = start + (count * sizeof(T));
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + start);
  }
  template <typename T>
  void place(InnerArray<T>& array, std::size_t count) {
    if (T* const items = take<T>(count)) array.place(items, count);
  }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  char* memory_;
  std::size_t size_ = 0;
};

}  // namespace perilune
