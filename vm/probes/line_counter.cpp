#include "vm/probes/line_counter.h"

#include "absl/cleanup/cleanup.h"
#include "profiler/analysis/figure_table.h"
#include "profiler/analysis/flat_figures.h"
#include "vm/interpreter/dispatch.h"

namespace perilune::probes {
namespace {

// Each takes 36 bytes. Only a program that generates code without end has more.
constexpr std::size_t kMostInstructions = std::size_t{1} << 23;
// Updates take at most one part in this many of the time.
constexpr profiler::Nanoseconds kTimePerTimeUpdating = 200;

profiler::Nanoseconds next_update_after(profiler::Nanoseconds began) {
  return began + (kTimePerTimeUpdating * (profiler::steady_now() - began));
}

// At a sample, a call may seem not to have reached an instruction that an earlier one saw it at.
template <typename Row>
void keep_from_falling(std::vector<Row>& now, const std::vector<Row>& before) {
  const auto raise = []<typename Role>(Role, auto&& figure, const auto& earlier) {
    if constexpr (std::same_as<Role, profiler::role::Total>) figure = std::max(figure, earlier);
  };
  for (std::size_t i = 0; i < before.size(); ++i)
    profiler::for_each_field(raise, now[i], before[i]);
}

// Another thread may have copied the profile's functions before the newest were defined.
template <typename Row, typename KeyOf>
void add_rows(const std::vector<Row>& rows, std::size_t functions, std::vector<Row>& sum,
              KeyOf key_of) {
  profiler::HashMap<decltype(key_of(rows.front())), std::size_t> places;
  for (const Row& row : sum) places.try_emplace(key_of(row), places.size());
  for (const Row& row : rows) {
    if (profiler::index_of(std::get<0>(key_of(row))) >= functions) continue;
    const auto [place, is_new] = places.try_emplace(key_of(row), sum.size());
    is_new ? sum.push_back(row) : profiler::add_figures(sum[place->second], row);
  }
}

}  // namespace

LineCounter::LineCounter(Vm& vm, profiler::Engine& profiler, VmStack& stack)
    : vm_(vm), profiler_(profiler), stack_(stack) {
  profiler_.add_companion(*this);
}

void LineCounter::state_changed(profiler::StateChange change) noexcept {
  Companion::state_changed(change);
  const bool counts = vm_.line_probes != nullptr && profiler_.collecting();
  if (std::exchange(vm_.counts_lines, counts) != counts) vm_.interrupt(Vm::kHandlersStale);
}

// Until it is swept, a dead prototype may refer to what has been freed.
template <typename Visit>
void LineCounter::for_each_prototype(Visit visit) {
  vm_.heap.finish_sweep();
  vm_.heap.for_each_object([&](Object* object, std::size_t /*size*/) {
    if (object->tag == Tag::Prototype) visit(*static_cast<Prototype*>(object));
  });
}

void LineCounter::profile_began() noexcept {
  {
    const profiler::Lock lock(mutex_);
    rows_ = {};
    for (const auto& code : codes_) code->clear();
  }
  if (vm_.line_probes != nullptr || !profiler_.running() || !profiler_.config().line_counts) return;
  vm_.line_probes = this;
  for_each_prototype([this](Prototype& prototype) { loaded(prototype); });
}

void LineCounter::profile_ended() noexcept {
  if (vm_.line_probes == nullptr) return;
  bring_up_to_date();
  vm_.line_probes = nullptr;
  for_each_prototype([](Prototype& prototype) { set_counts(prototype, nullptr); });
  const profiler::Lock lock(mutex_);
  codes_.clear();
  by_function_ = {};
  by_counts_ = {};
  instructions_ = 0;
}

void LineCounter::loaded(Prototype& prototype) noexcept try {
  const profiler::FunctionId function = stack_.function_of(prototype);
  auto code = std::make_unique<CountedCode>(function, prototype);
  std::vector<CountedCode*>& versions = by_function_[function];
  if (function == profiler::FunctionId::Other || instructions_ > kMostInstructions) {
    return profiler_.add_note(
        {true, "the program loaded too much code for all its lines to be counted"});
  }
  for (CountedCode* version : versions) {
    if (version->has_flow_of(*code)) return set_counts(prototype, version->counts());
  }
  instructions_ += prototype.base_code.size();
  const profiler::Lock lock(mutex_);
  CountedCode& kept = *codes_.emplace_back(std::move(code));
  by_counts_[kept.counts()] = &kept;
  versions.push_back(&kept);
  set_counts(prototype, kept.counts());
} catch (const std::bad_alloc&) {
  profiler_.note_lack_of_memory();
}

void LineCounter::add_stopped(const Thread& thread, std::uint32_t depth, std::int64_t calls) {
  if (thread.frame == nullptr) return;
  for (const Frame* frame = thread.frames + depth + 1; frame <= thread.frame; ++frame) {
    if (!frame->is_lua() || frame->prototype().counts == nullptr) continue;
    const Prototype& prototype = frame->prototype();
    by_counts_.find(prototype.counts)->second->add_stopped(prototype.index_of(frame->pc), calls);
  }
}

void LineCounter::add_all_stopped(std::int64_t calls) {
  for (const Thread& thread : vm_.collector.threads()) add_stopped(thread, 0, calls);
}

void LineCounter::abandoning(const Thread& thread, std::uint32_t depth) noexcept {
  const profiler::Lock lock(mutex_);
  if (!is_paused_) add_stopped(thread, depth, 1);
}

void LineCounter::profile_paused(bool is_paused) noexcept {
  const profiler::Lock lock(mutex_);
  is_paused_ = is_paused;
  if (vm_.line_probes != nullptr) add_all_stopped(is_paused ? 1 : -1);
}

void LineCounter::replace_rows(CountedRows rows) {
  keep_from_falling(rows.lines, rows_.lines);
  keep_from_falling(rows.branches, rows_.branches);
  rows_ = std::move(rows);
}

void LineCounter::bring_up_to_date() noexcept {
  if (vm_.line_probes == nullptr) return;
  const profiler::Nanoseconds began = profiler::steady_now();
  try {
    const profiler::Lock lock(mutex_);
    if (!is_paused_) add_all_stopped(1);
    const absl::Cleanup go_on = [this] {
      if (!is_paused_) add_all_stopped(-1);
    };
    CountedRows rows;
    for (const auto& code : codes_) code->add_to(rows, code->all_counts());
    replace_rows(std::move(rows));
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
  }
  next_update_ = next_update_after(began);
}

// Those of every function, one after another.
std::optional<std::vector<InstructionCounts>> LineCounter::copy_counts() const {
  profiler::MemoryReader memory;
  memory.start_afresh();
  std::vector<InstructionCounts> copy;
  for (const auto& code : codes_) {
    const std::span<const InstructionCounts> counts = code->all_counts();
    copy.resize(copy.size() + counts.size());
    if (!memory.copy(reinterpret_cast<std::uintptr_t>(counts.data()),
                     &copy[copy.size() - counts.size()], counts.size_bytes())) {
      return std::nullopt;
    }
  }
  return copy;
}

// Counts only grow. So if they are the same before and after, the calls were read at those counts.
bool LineCounter::update_from_outside(StackPeek& peek) {
  profiler::Lock lock(mutex_);
  const auto counts = copy_counts();
  lock.unlock();  // There may be very many calls.
  const auto calls = peek.counted_calls();
  lock.lock();
  if (!counts || !calls || counts != copy_counts()) return false;

  const auto add_stopped_calls = [&](std::int64_t sign) {
    if (is_paused_) return;
    for (const StackPeek::CountedCall& call : *calls) {
      const auto found = by_counts_.find(call.counts);
      if (found != by_counts_.end()) found->second->add_stopped(call.instruction, sign);
    }
  };
  add_stopped_calls(1);
  const absl::Cleanup go_on = [&] { add_stopped_calls(-1); };
  CountedRows rows;
  std::span<const InstructionCounts> rest = *counts;
  for (const auto& code : codes_) {
    code->add_to(rows, rest.first(code->all_counts().size()));
    rest = rest.subspan(code->all_counts().size());
  }
  if (!codes_.empty()) replace_rows(std::move(rows));
  return true;
}

bool LineCounter::catch_up_from_outside(bool is_last) noexcept try {
  if (const profiler::Lock lock(mutex_); codes_.empty()) return true;
  const profiler::Nanoseconds began = profiler::steady_now();
  const auto no_names = [](std::uintptr_t, profiler::PeekedFrame&) {};
  const bool is_midway = StackPeek(0, &vm_, no_names).is_in_lua_function();
  if (!is_last && (is_midway || began < next_outside_update_)) return false;
  StackPeek peek(0, &vm_, no_names);
  const bool is_done = update_from_outside(peek);
  next_outside_update_ = next_update_after(began);
  if (is_last && !is_done) {
    profiler_.add_note({true,
                        "the program was still running, so its line counts lack its last moments, "
                        "or in mode metrics all of it"});
  } else if (is_last && is_midway) {
    profiler_.add_note(
        {.text =
             "the program was stopped within a Lua function, whose line counts may be off by one"});
  }
  return is_done;
} catch (const std::bad_alloc&) {
  return false;
}

void LineCounter::complete(profiler::Profile& profile,
                           const profiler::SnapshotOptions& options) const {
  if (!profile.figures.has(profiler::Figure::Work)) return;
  profile.work_version = kWorkVersion;
  const std::size_t functions = profile.functions.size();
  profiler::Lock lock(mutex_);
  add_rows(rows_.lines, functions, profile.lines, [](const profiler::LineRecord& row) {
    return std::tuple(row.where.function, row.where.line);
  });
  add_rows(rows_.branches, functions, profile.branches, [](const profiler::Branch& row) {
    return std::tuple(row.where.function, row.where.line, row.position);
  });
  add_rows(rows_.functions, functions, profile.records,
           [](const profiler::CallRecord& row) { return std::tuple(row.function); });
  lock.unlock();
  std::erase_if(profile.records, [](const profiler::CallRecord& row) {
    return row == profiler::CallRecord{.function = row.function};
  });
  if (options.follower == nullptr) profiler::deal_work_to_stacks(profile);
}

}  // namespace perilune::probes
