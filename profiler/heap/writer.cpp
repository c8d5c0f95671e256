#include "profiler/heap/writer.h"

#include "profiler/core/formatted.h"

namespace perilune::profiler {

HeapWriter::HeapWriter(const HeapSnapshot::Emit& emit)
    : emit_(emit),
      buffer_(kBlockBytes + (2 * kLongestHeapName)),
      next_(buffer_.data()),
      full_(next_ + kBlockBytes),
      names_(kRecentNames) {}

HeapWriter::Name HeapWriter::define_name(std::string_view text) {
  if (name_count_ == kLargestLabel) return Name::None;
  end_record(put_text(put(next_, HeapRecord::Name), text.substr(0, kLongestHeapName)));
  return static_cast<Name>(++name_count_);
}

HeapWriter::Place HeapWriter::place(const Function& function, std::uint32_t line) {
  Place& known = places_[{&function, line}];
  if (known != Place::None) return known;
  const Name source = name(function.source.data(), function.source);
  const Name path = name(function.path.data(), function.path);
  end_record(put(put(put(put(next_, HeapRecord::Place), source), path), line));
  return known = static_cast<Place>(places_.size());
}

std::pair<EdgeKind, std::uint32_t> HeapWriter::step_under(double key) {
  if (key >= 0 && key <= kLargestLabel && key == static_cast<std::uint32_t>(key)) {
    return {EdgeKind::Item, static_cast<std::uint32_t>(key)};
  }
  return {EdgeKind::Entry, static_cast<std::uint32_t>(define_name(formatted("%.17g", key)))};
}

void HeapWriter::ephemeron(std::uint64_t key, std::uint64_t value) {
  char* at = put(next_, HeapRecord::FirstEdge, EdgeKind::Ephemeron);
  at = put_id(at, recent_.of_edge(EdgeKind::Ephemeron, 0), value);
  end_record(put_id(at, recent_.of_edge(EdgeKind::Key, 0), key));
}

void HeapWriter::finish(std::uint64_t heap_bytes, bool sizes_are_estimates) {
  next_ = put(put(put(next_, HeapRecord::End), heap_bytes), sizes_are_estimates);
  flush();
}

void HeapWriter::flush() { emit_({buffer_.data(), std::exchange(next_, buffer_.data())}); }

}  // namespace perilune::profiler
