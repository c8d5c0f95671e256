// Streams a heap snapshot's records into blocks, in constant memory.
//
// A collector writes the root and then each object once, in any order, each followed by its
// references. An id is any number that tells an object from the others, such as its address; 0 is
// the root's. A reference to an id that is never written is dropped.
#pragma once

#include <cstring>
#include <utility>

#include "profiler/core/hash_table.h"
#include "profiler/core/profile.h"
#include "profiler/heap/records.h"

namespace perilune::profiler {

class HeapWriter {
 public:
  enum class Name : std::uint32_t { None };
  enum class Place : std::uint32_t { None };

  explicit HeapWriter(const HeapSnapshot::Emit& emit);

  // `key` is an address that stands for this text for as long as the snapshot is being written.
  Name name(const void* key, std::string_view text) {
    const auto address = reinterpret_cast<std::uintptr_t>(key);
    auto& [known, id] = names_[((address >> 4) ^ address) % kRecentNames];
    if (known != key) [[unlikely]] {
      id = define_name(text);
      known = key;
    }
    return id;
  }
  Name name(const char* literal) { return name(literal, literal); }
  // For the upvalues of C functions, which have only numbers.
  Name numeral(std::uint8_t number) { return name(&numerals_[number], std::to_string(number)); }
  Name define_name(std::string_view text);
  // A line in the source of `function`, which must keep its address meanwhile.
  Place place(const Function& function, std::uint32_t line);

  void object(ObjectKind kind, std::uint64_t id, std::uint64_t size) {
    char* at = put(next_, HeapRecord::FirstObject, kind);
    end_record(put(put_id(at, recent_.of_object(), id), size));
  }
  void text(std::string_view content) {
    end_record(put_text(put(next_, HeapRecord::Text), content.substr(0, kLongestHeapText)));
  }
  void named(Name name) { end_record(put(put(next_, HeapRecord::Named), name)); }
  void defined_at(Place place) { end_record(put(put(next_, HeapRecord::DefinedAt), place)); }
  // `bytes` is what the object stands for where allocations are sampled, and otherwise 0.
  void allocated_at(Place place, std::uint64_t bytes) {
    end_record(put(put(put(next_, HeapRecord::AllocatedAt), place), bytes));
  }

  [[gnu::always_inline]] void edge(EdgeKind kind, std::uint64_t target, std::uint32_t label = 0) {
    char* at = put(next_, HeapRecord::FirstEdge, kind);
    if (has_label(kind)) at = put(at, label);
    end_record(put_id(at, recent_.of_edge(kind, label), target));
  }
  [[gnu::always_inline]] void edge(EdgeKind kind, std::uint64_t target, Name name) {
    edge(kind, target, static_cast<std::uint32_t>(name));
  }
  // The kind and label of the reference to a table's entry whose key is a number.
  std::pair<EdgeKind, std::uint32_t> step_under(double key);
  // An entry of the last object, a table with weak keys.
  void ephemeron(std::uint64_t key, std::uint64_t value);

  // `heap_bytes` is what the runtime counts as in use.
  void finish(std::uint64_t heap_bytes, bool sizes_are_estimates);

 private:
  static constexpr std::size_t kRecentNames = 4096;
  static constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

  template <typename Number>
  [[gnu::always_inline]] static char* put(char* at, Number number) {
    auto value = static_cast<std::uint64_t>(number);
    for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
    *at = static_cast<char>(value);
    return at + 1;
  }
  [[gnu::always_inline]] static char* put(char* at, HeapRecord first, auto kind) {
    *at = static_cast<char>(index_of(first) + index_of(kind));
    return at + 1;
  }
  [[gnu::always_inline]] static char* put_id(char* at, std::uint64_t& last, std::uint64_t id) {
    const std::uint64_t distance = id - std::exchange(last, id);
    return put(at, (distance << 1) ^ (0 - (distance >> 63)));
  }
  static char* put_text(char* at, std::string_view text) {
    at = put(at, text.size());
    return at + text.copy(at, text.size());
  }
  [[gnu::always_inline]] void end_record(char* end) {
    next_ = end;
    if (end >= full_) [[unlikely]]
      flush();
  }
  void flush();

  const HeapSnapshot::Emit& emit_;
  std::vector<char> buffer_;  // With room for one record past `full_`.
  char* next_;
  char* full_;
  RecentIds recent_;
  std::vector<std::pair<const void*, Name>> names_;
  std::array<char, 256> numerals_{};  // Only their addresses matter.
  std::uint32_t name_count_ = 0;
  HashMap<std::pair<const Function*, std::uint32_t>, Place> places_;
};

}  // namespace perilune::profiler
