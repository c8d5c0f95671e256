#include "tools/perilune-attach/target.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vm/probes/stack_peek.h"

namespace perilune::attach {
namespace {

using profiler::AttachPoint;
using profiler::kSecond;
using profiler::OtherProcess;
using profiler::VisitMessage;

constexpr profiler::Nanoseconds kLease = 2 * kSecond;
constexpr profiler::Nanoseconds kBetweenSummons = kSecond / 20;
// A larger area is a file of data that the program has mapped.
constexpr std::size_t kLargestArea = std::size_t{64} << 20;

std::vector<std::uintptr_t> points_in(const OtherProcess& process) {
  std::vector<std::uintptr_t> points;
  const std::string_view mark(AttachPoint::kMark.data(), AttachPoint::kMark.size());
  for (const auto& [start, end, path] : process.variable_areas()) {
    std::string bytes(std::min(end - start, kLargestArea), '\0');
    if (!process.read(start, bytes.data(), bytes.size())) continue;
    for (std::size_t at = 0; (at = bytes.find(mark, at)) != std::string::npos; at += mark.size()) {
      std::uintptr_t self = 0;
      if (process.read(start + at + mark.size(), &self, sizeof self) && self == start + at) {
        points.push_back(self);
      }
    }
  }
  return points;
}

bool has_older_perilune(const OtherProcess& process) {
  return std::ranges::any_of(process.variable_areas(), [](const OtherProcess::Area& area) {
    return area.path.ends_with("/perilune") || area.path.find("/libperilune.") != std::string::npos;
  });
}

}  // namespace

template <typename Field>
std::uintptr_t Target::address_of(Field AttachPoint::* field) const {
  static constinit AttachPoint model;
  return point_ + reinterpret_cast<std::uintptr_t>(&(model.*field)) -
         reinterpret_cast<std::uintptr_t>(&model);
}

template <typename Field>
std::uint64_t Target::get(Field AttachPoint::* field) const {
  std::uint64_t value = 0;
  return process_.read(address_of(field), &value, sizeof value) ? value : 0;
}

template <typename Field>
bool Target::set(Field AttachPoint::* field, std::uint64_t value) const {
  return process_.write(address_of(field), &value, sizeof(Field));
}

Target::Target(OtherProcess process, std::uintptr_t point)
    : process_(std::move(process)), point_(point), trap_(get(&AttachPoint::trap)) {}

void Target::leave() {
  if (serial_ != 0 && get(&AttachPoint::serial) == serial_) set(&AttachPoint::lease_until, 0);
  serial_ = 0;
}

absl::StatusOr<Target> Target::find_within(int id) {
  absl::StatusOr<OtherProcess> process = OtherProcess::open(id);
  if (!process.ok()) return process.status();
  const std::vector<std::uintptr_t> points = points_in(*process);
  absl::Status other_version = absl::FailedPreconditionError(
      absl::StrCat("process ", id,
                   " has another version of Perilune; use the perilune-attach that came with it"));
  if (points.empty() && has_older_perilune(*process)) return other_version;
  for (const std::uintptr_t point : points) {
    Target target(*std::move(process), point);
    if (target.get(&AttachPoint::protocol) != AttachPoint::kProtocol) return other_version;
    target.states_ = target.vm_states().size() + target.get(&AttachPoint::agent_states);
    if (target.states_ > 0) return target;
    process = std::move(target.process_);
  }
  std::vector<Target> below;
  for (const int child : process->children()) {
    absl::StatusOr<Target> target = find_within(child);
    if (absl::IsInvalidArgument(target.status())) return target.status();
    if (target.ok()) below.push_back(*std::move(target));
  }
  if (below.size() == 1) return std::move(below.front());
  if (below.empty()) {
    return absl::NotFoundError(
        absl::StrCat("process ", id,
                     " has no Lua state on the perilune VM or with the agent; start it with "
                     "perilune-run --profile=off -- COMMAND"));
  }
  const auto append_id = [](std::string* text, const Target& target) {
    absl::StrAppend(text, target.process_.id());
  };
  return absl::InvalidArgumentError(
      absl::StrCat("process ", id,
                   " runs no Lua, but its children do: ", absl::StrJoin(below, ", ", append_id)));
}

absl::StatusOr<Target> Target::find(int process) {
  absl::StatusOr<Target> target = find_within(process);
  if (!target.ok()) return target;
  const int id = target->process_.id();
  if (!target->process_.try_to_hold()) {
    return absl::UnavailableError(
        absl::StrCat("another perilune-attach is attached to process ", id));
  }
  if (!target->set(&AttachPoint::summons_until, 0)) {
    return absl::PermissionDeniedError(absl::StrCat("you may not write to process ", id));
  }
  return target;
}

std::vector<std::uintptr_t> Target::vm_states() const {
  std::vector<std::uintptr_t> states;
  std::array<std::uintptr_t, sizeof(profiler::StateSlots) / sizeof(std::uintptr_t)> block{};
  for (std::uintptr_t next = get(&AttachPoint::slots);
       next != 0 && process_.read(next, block.data(), sizeof block); next = block.back()) {
    std::remove_copy(block.begin(), block.end() - 1, std::back_inserter(states), 0);
  }
  return states;
}

void Target::ask(AttachPoint::Task task, const std::string& flags) {
  // While there is no lease, no state reads the request.
  if (serial_ == 0) set(&AttachPoint::lease_until, 0);
  serial_ = get(&AttachPoint::serial) + 1;
  answered_.clear();
  next_summons_ = 0;
  std::ignore = process_.write(address_of(&AttachPoint::flags), flags.c_str(), flags.size() + 1);
  set(&AttachPoint::task, profiler::index_of(task));
  set(&AttachPoint::serial, serial_);
}

void Target::ask_to_finish() { set(&AttachPoint::finished_serial, serial_); }

void Target::summon() {
  const profiler::Nanoseconds until = profiler::unix_now() + kSecond;
  set(&AttachPoint::summons_until, static_cast<std::uint64_t>(until));
  const std::uintptr_t flag = get(&AttachPoint::summons_offset);
  const std::uintptr_t handlers = get(&AttachPoint::handlers_offset);
  const std::vector<std::uintptr_t> states = vm_states();
  for (const std::uintptr_t state : states) {
    // Past its time, the state might have been freed.
    if (answered_.contains(state) || profiler::unix_now() > until - (kSecond / 2)) continue;
    const bool yes = true;
    std::ignore = process_.write(state + flag, &yes, sizeof yes) &&
                  process_.write(state + handlers, &trap_, sizeof trap_);
  }
  set(&AttachPoint::summons_until, 0);
  states_ = states.size();
}

absl::StatusOr<std::vector<Message>> Target::poll() {
  const profiler::Nanoseconds now = profiler::unix_now();
  if (lease_until_ != 0 && now > lease_until_) {
    return absl::DeadlineExceededError("perilune-attach was held up, and the process let it go");
  }
  if (get(&AttachPoint::serial) > serial_) {
    return absl::UnavailableError("another perilune-attach has taken over");
  }
  lease_until_ = now + kLease;
  if (!set(&AttachPoint::lease_until, static_cast<std::uint64_t>(lease_until_))) {
    return absl::UnavailableError("the process has ended");
  }
  if (is_agent()) states_ = get(&AttachPoint::agent_states);
  if (!is_agent() && now >= next_summons_) {
    summon();
    next_summons_ = now + kBetweenSummons;
  }
  is_at_work_ = get(&AttachPoint::states_at_work) != 0;
  return take_batch();
}

absl::StatusOr<std::vector<Message>> Target::take_batch() {
  std::vector<Message> messages;
  const std::uint64_t sent = get(&AttachPoint::batches_sent);
  if (sent == batches_ || get(&AttachPoint::batch_serial) != serial_) return messages;
  // A snapshot may take a while to copy.
  const std::uint64_t size = get(&AttachPoint::batch_size);
  constexpr std::uint64_t kNanosecondsPerByte = 20;
  lease_until_ += static_cast<profiler::Nanoseconds>(size * kNanosecondsPerByte);
  set(&AttachPoint::lease_until, static_cast<std::uint64_t>(lease_until_));
  std::string bytes(size, '\0');
  if (!process_.read(get(&AttachPoint::batch_address), bytes.data(), bytes.size())) {
    return absl::UnavailableError("the process has ended");
  }
  set(&AttachPoint::batches_taken, batches_ = sent);
  VisitMessage header{};
  for (std::string_view rest = bytes; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    messages.push_back({header.kind, std::string(rest.substr(sizeof header, header.size))});
    rest.remove_prefix(sizeof header + messages.back().bytes.size());
    const bool is_repeat = header.state != 0 && !answered_.insert(header.state).second;
    if (is_repeat && header.kind == VisitMessage::Kind::Text) messages.pop_back();
  }
  return messages;
}

std::vector<std::string> Target::stacks_of_silent_states() const {
  std::vector<std::string> texts;
  const auto leave_name = [](std::uintptr_t, profiler::PeekedFrame&) {};
  for (const std::uintptr_t state : vm_states()) {
    if (answered_.contains(state)) continue;
    probes::StackPeek peek(process_.id(), reinterpret_cast<const void*>(state), leave_name);
    texts.push_back(
        get(&AttachPoint::vm_layout) == probes::StackPeek::layout()
            ? profiler::list_stacks(peek.all_threads())
            : "  It is blocked, and only its own version of perilune-attach can read it.\n");
  }
  return texts;
}

}  // namespace perilune::attach
