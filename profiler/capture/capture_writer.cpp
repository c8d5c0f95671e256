#include "profiler/capture/capture_writer.h"

#include <algorithm>
#include <bit>

#include "profiler/analysis/source_text.h"
#include "profiler/capture/schema.h"
#include "profiler/heap/snapshot.h"

namespace perilune::profiler {
namespace {

// Small enough that one damaged chunk costs little, and its header is still negligible.
constexpr std::size_t kUsualChunkBytes = std::size_t{32} << 10;
// Keeps any row well within the largest chunk.
constexpr std::size_t kLongestString = kLargestChunk / 8;

constexpr std::size_t kLongestVarint = 10;

// Writes numbers into room that has been made for them.
struct NumberEncoder {
  char* next;

  void operator()(const NumberField auto&... values) { (put(values), ...); }
  void position(std::int64_t value) {
    put(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
  }

  template <NumberField Number>
  void put(Number number) {
    auto value = static_cast<std::uint64_t>(std::max(number, Number{}));
    for (; value >= 0x80; value >>= 7) *next++ = static_cast<char>(value | 0x80);
    *next++ = static_cast<char>(value);
  }
};

class RowEncoder {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  void position(std::int64_t value) {
    NumberEncoder numbers{room_for(kLongestVarint)};
    numbers.position(value);
    end_at(numbers.next);
  }

  // A capture may have millions, so each gets its room at once. No number takes more than twice the
  // bytes that it has in memory, so the row's size takes one.
  [[gnu::flatten]] void put_row(const Event& event) {
    static_assert(2 * sizeof event < 0x80);
    char* const size = room_for(1 + (2 * sizeof event));
    NumberEncoder numbers{size + 1};
    fields(numbers, event);
    *size = static_cast<char>(numbers.next - size - 1);
    end_at(numbers.next);
  }

  // Its size comes first, so that a reader can skip fields that it does not know.
  void put_row(auto& row) {
    put_varint(0);
    const std::size_t start = size_;
    fields(*this, row);
    const std::size_t size = size_ - start;
    if (size < 0x80) {
      bytes_[start - 1] = static_cast<char>(size);
      return;
    }
    RowEncoder prefix;
    prefix.put_varint(size);
    bytes_.replace(start - 1, 1, prefix.bytes());
    size_ += prefix.size_ - 1;
  }

  void append(std::string_view bytes) { size_ += bytes.copy(room_for(bytes.size()), bytes.size()); }

  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  // Appending to a string is a call for each byte, so it is grown ahead and written in place.
  char* room_for(std::size_t count) {
    if (bytes_.size() - size_ < count) [[unlikely]]
      grow(count);
    return bytes_.data() + size_;
  }
  [[gnu::noinline]] void grow(std::size_t count) { bytes_.resize(2 * (size_ + count)); }

  void end_at(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.data()); }

  [[gnu::always_inline]] void put_varint(NumberField auto value) {
    NumberEncoder numbers{room_for(kLongestVarint)};
    numbers.put(value);
    end_at(numbers.next);
  }

  void put(const std::string& text) {
    const std::size_t size = std::min(text.size(), kLongestString);
    put_varint(size);
    append({text.data(), size});
  }
  void put(const double& value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    char* out = room_for(sizeof bits);
    for (int shift = 0; shift < 64; shift += 8) *out++ = static_cast<char>(bits >> shift);
    size_ += sizeof bits;
  }
  void put(const std::optional<Mode>& mode) { put_varint(mode ? index_of(*mode) + 1 : 0); }

  template <typename Value>
  void put(const Value& value) {
    if constexpr (NumberField<Value>) {
      put_varint(value);
    } else if constexpr (requires { value.begin(); }) {
      put_varint(value.size());
      for (const auto& item : value) put(item);
    } else {
      put_row(value);
    }
  }

  std::string bytes_;
  std::size_t size_ = 0;
};

class PartEncoder {
 public:
  PartEncoder(const Profile& profile, std::uint64_t number, Coverage coverage,
              const EmitBytes& emit)
      : profile_(profile), number_(number), coverage_(coverage), emit_(emit) {}

  void run(const std::vector<SourceText>& sources) {
    // The run's row is stored twice: without it, the tables could not be interpreted.
    put_run_row(ChunkKind::PartStart);
    for_each_table(profile_, [&](ChunkKind kind, const auto& rows) {
      kind == ChunkKind::Sources ? put_table(kind, sources) : put_table(kind, rows);
    });
    for (const HeapSnapshotPointer& heap : profile_.heaps) put_heap(*heap);
    put_run_row(ChunkKind::PartEnd);
  }

 private:
  void put_run_row(ChunkKind kind) {
    RunRow<const Profile> row{profile_, coverage_};
    encoder_(number_, 0U);
    encoder_.put_row(row);
    emit_chunk(kind);
  }

  void put_table(ChunkKind kind, const auto& rows) {
    for (std::size_t next = 0; next < rows.size();) {
      encoder_(number_, next);
      while (next < rows.size() && encoder_.bytes().size() < kUsualChunkBytes) {
        encoder_.put_row(rows[next++]);
      }
      emit_chunk(kind);
    }
  }

  void put_heap(const HeapSnapshot& heap) {
    std::uint64_t index = 0;
    heap.for_each_block([&](std::string_view block) {
      encoder_(number_, index++);
      encoder_.append(block);
      emit_chunk(ChunkKind::HeapBlock);
    });
  }

  void emit_chunk(ChunkKind kind) {
    chunk_.clear();
    append_chunk(kind, encoder_.bytes(), chunk_);
    encoder_.clear();
    emit_(chunk_);
  }

  const Profile& profile_;
  std::uint64_t number_;
  Coverage coverage_;
  const EmitBytes& emit_;
  RowEncoder encoder_;
  std::string chunk_;
};

}  // namespace

void encode_part(const Profile& profile, std::uint64_t number, Coverage coverage,
                 const EmitBytes& emit) {
  PartEncoder(profile, number, coverage, emit).run(profile.sources);
}

std::string capture_footer() {
  std::string footer;
  append_chunk(ChunkKind::FileEnd, {}, footer);
  return footer;
}

void encode_capture(const Profile& profile, const EmitBytes& emit) {
  emit(capture_header());
  PartEncoder(profile, 0, Coverage::WholeRun, emit).run(measured_sources(profile));
  emit(capture_footer());
}

}  // namespace perilune::profiler
