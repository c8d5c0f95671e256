#include "agent/jit_request.h"

#include <csignal>
#include <memory>
#include <new>
#include <optional>
#include <vector>

#include "profiler/system/processes/memory_reader.h"

namespace perilune::agent {
namespace {

using Bytes = std::array<std::uint8_t, 512>;

// One of the first words of any thread points to what all the state's threads share. Some builds
// keep two pointers in a word.
std::vector<std::uintptr_t> pointers_in(lua_State* L, profiler::MemoryReader& memory) {
  using Words = std::array<std::uint64_t, 4>;
  std::vector<std::uintptr_t> pointers;
  for (const auto word :
       memory.read<Words>(reinterpret_cast<std::uintptr_t>(L)).value_or(Words{})) {
    pointers.insert(pointers.end(), {word, word & UINT32_MAX, word >> 32});
  }
  return pointers;
}

// They are the only change: bits set in two bytes that lie side by side.
std::optional<JitRequest::Marks> marks_at(std::uintptr_t start, const Bytes& before,
                                          const Bytes& after) {
  JitRequest::Marks marks;
  std::size_t found = 0;
  for (std::size_t index = 0; index < before.size(); ++index) {
    if (before[index] == after[index]) continue;
    if (found == marks.size() || (before[index] & ~after[index]) != 0) return std::nullopt;
    marks[found++] = {reinterpret_cast<volatile std::uint8_t*>(start + index),
                      static_cast<std::uint8_t>(before[index] ^ after[index])};
  }
  if (found != marks.size() || marks[1].place != marks[0].place + 1) return std::nullopt;
  return marks;
}

}  // namespace

void JitRequest::find_marks(lua_State* L, Handler handler) noexcept try {
  const auto memory = std::make_unique<profiler::MemoryReader>();
  memory->start_afresh();
  std::vector<std::pair<std::uintptr_t, Bytes>> candidates;
  for (const std::uintptr_t start : pointers_in(L, *memory)) {
    if (const auto bytes = memory->read<Bytes>(start)) candidates.emplace_back(start, *bytes);
  }
  handler(SIGPROF);
  memory->start_afresh();
  for (const auto& [start, before] : candidates) {
    const Bytes after = memory->read<Bytes>(start).value_or(before);
    marks_ = marks_at(start, before, after).value_or(marks_);
  }
} catch (const std::bad_alloc&) {
  // The marks stay unknown.
}

void JitRequest::repeat(Handler handler) const {
  const auto& [first, second] = marks_;
  if (first.place == nullptr) return handler(SIGPROF);
  const std::uint8_t first_was = *first.place, second_was = *second.place;
  *first.place = first_was & ~first.bits;
  *second.place = second_was & ~second.bits;
  handler(SIGPROF);
  // It takes no request during a finalizer, or while it answers one.
  if ((*first.place & first.bits) != 0) return;
  *first.place = first_was;
  *second.place = second_was;
}

}  // namespace perilune::agent
