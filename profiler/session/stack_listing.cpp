#include "profiler/session/stack_listing.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

// Each frame is at the line that it has reached.
std::string frames_text(const PeekedStack& stack) {
  std::string text;
  for (const PeekedFrame& frame : stack) {
    Function function = frame.function;
    if (frame.line != 0) function.line = frame.line;
    absl::StrAppend(&text, "    ", printable(function.label()), "\n");
  }
  return stack.empty() ? "    (no Lua is running)\n" : text;
}

}  // namespace

std::string list_stacks(const std::vector<ListedThread>& threads) {
  using Status = ListedThread::Status;
  std::string text;
  for (const Status status : {Status::Running, Status::Resuming}) {
    for (const ListedThread& thread : threads) {
      if (thread.status != status) continue;
      absl::StrAppend(&text, thread.is_main ? "  The main thread" : "  A coroutine",
                      thread.stack.empty()        ? ""
                      : status == Status::Running ? ", running"
                                                  : ", which has resumed another",
                      ":\n", frames_text(thread.stack));
    }
  }
  std::map<std::string, std::int64_t> counts;
  for (const ListedThread& thread : threads) {
    if (thread.status == Status::Suspended) ++counts[frames_text(thread.stack)];
  }
  std::vector<std::pair<std::int64_t, std::string_view>> order;
  order.reserve(counts.size());
  for (const auto& [frames, count] : counts) order.emplace_back(-count, frames);
  std::ranges::sort(order);
  for (const auto& [count, frames] : order) {
    text.append("  " + format_count_of(-count, "coroutine") + ", suspended:\n").append(frames);
  }
  return text;
}

}  // namespace perilune::profiler
