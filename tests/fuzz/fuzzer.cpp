// libFuzzer's entry points. The argument --target=NAME picks the target.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "profiler/capture/chunks.h"
#include "tests/fuzz/targets.h"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t capacity);

namespace perilune::fuzz {
namespace {

// libFuzzer passes no context to its callbacks.
const Target* chosen = nullptr;

// A changed byte only fails a checksum, so this changes one chunk's payload and frames it again.
std::string mutate_capture(std::string_view capture, unsigned seed) {
  using namespace profiler;
  ByteStream stream(bytes_of_text(capture));
  ChunkReader reader(stream);
  std::vector<std::pair<ChunkKind, std::string>> chunks;
  while (const auto chunk = reader.next()) chunks.emplace_back(chunk->kind, chunk->payload);
  if (chunks.empty()) chunks.emplace_back(ChunkKind::PartStart, "");

  std::string& payload = chunks[seed % chunks.size()].second;
  const std::size_t size = payload.size();
  payload.resize(size + 64);
  payload.resize(LLVMFuzzerMutate(payload.data(), size, payload.size()));

  std::string mutated = capture_header();
  for (const auto& [kind, bytes] : chunks) append_chunk(kind, bytes, mutated);
  return mutated;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const Target& target : all_targets()) {
    const std::string flag = std::string("--target=").append(target.name);
    if (std::find(*arguments, *arguments + *count, flag) != *arguments + *count) chosen = &target;
  }
  require(chosen != nullptr, "give --target=NAME");
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->run({data, size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t capacity,
                                    unsigned seed) {
  if (chosen->name != "capture" || seed % 8 == 0) return LLVMFuzzerMutate(data, size, capacity);
  return mutate_capture({data, size}, seed / 8).copy(data, capacity);
}
}
#pragma GCC visibility pop

}  // namespace perilune::fuzz
