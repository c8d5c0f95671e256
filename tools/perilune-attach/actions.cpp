#include "tools/perilune-attach/actions.h"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "absl/strings/str_cat.h"
#include "profiler/capture/part_sum.h"
#include "profiler/export/destination.h"
#include "profiler/export/output.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"
#include "profiler/session/delivery.h"

namespace perilune::attach {
namespace {

using profiler::kSecond;
using profiler::Nanoseconds;
using profiler::Profile;
using profiler::steady_now;
using Kind = profiler::VisitMessage::Kind;
using Task = profiler::AttachPoint::Task;

constexpr Nanoseconds kUsualLength = 10 * kSecond;
// How long a state may be silent before it is taken to be blocked. The agent reads one that is.
constexpr Nanoseconds kPatience = kSecond / 4, kPatienceWithAgent = 5 * kSecond;

volatile std::sig_atomic_t is_interrupted = 0;

// One message from each state that answers in time.
absl::StatusOr<std::vector<Message>> answers_to(Task task, Nanoseconds patience, Target& target) {
  target.ask(task);
  std::vector<Message> answers;
  for (Nanoseconds deadline = steady_now() + patience; steady_now() < deadline;) {
    absl::StatusOr<std::vector<Message>> messages = target.poll();
    if (!messages.ok()) return messages.status();
    std::ranges::move(*messages, std::back_inserter(answers));
    if (target.is_at_work()) deadline = std::max(deadline, steady_now() + kSecond);
    if (target.answered() >= target.states() || !pause_briefly()) break;
  }
  for (const Message& answer : answers) {
    if (answer.kind == Kind::Failure) return absl::UnavailableError(answer.bytes);
  }
  return answers;
}

absl::Status blocked(Target& target, Nanoseconds time, const std::string& consequence) {
  is_interrupted = 0;
  print_stacks(target).IgnoreError();
  return absl::UnavailableError("the process ran no Lua for " + profiler::format_duration(time) +
                                ", so " + consequence + "; its stacks say where it is");
}

void note_silent_states(const Target& target, Profile& profile) {
  if (target.answered() >= target.states()) return;
  profile.notes.push_back(
      {.text = absl::StrCat(target.states() - target.answered(), " of ", target.states(),
                            " states ran no Lua meanwhile, and are left out")});
}

absl::Status add_heaps(Target& target, Nanoseconds patience, Profile& profile) {
  const absl::StatusOr<std::vector<Message>> answers = answers_to(Task::Heap, patience, target);
  if (!answers.ok()) return answers.status();
  for (const Message& answer : *answers) {
    const std::optional<profiler::CapturePart> part = part_in(answer);
    if (!part) continue;
    profile.vm = part->profile.vm;
    std::ranges::copy(part->profile.heaps, std::back_inserter(profile.heaps));
  }
  return profile.heaps.empty() ? blocked(target, patience, "no snapshot could be taken")
                               : absl::OkStatus();
}

class Collection {
 public:
  // False when there is no more to come.
  bool take_from(Target& target) {
    const absl::StatusOr<std::vector<Message>> messages = target.poll();
    if (!messages.ok()) {
      ending = messages.status();
      return false;
    }
    for (const Message& message : *messages) {
      if (message.kind == Kind::Finished) return false;
      if (message.kind == Kind::Part) add(part_in(message));
      if (message.kind == Kind::Failure) failure = absl::UnavailableError(message.bytes);
      const profiler::Note note{message.kind == Kind::Failure, message.bytes};
      if (message.kind == Kind::Part || note.text.empty()) continue;
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
    return sum || failure.ok() || target.answered() < target.states();
  }

  std::optional<profiler::PartSum> sum;
  std::vector<profiler::Note> notes;
  absl::Status ending, failure;

 private:
  void add(std::optional<profiler::CapturePart> part) {
    if (!part) return;
    const Profile& first = part->profile;
    if (!sum) sum.emplace(first.start_unix_ns + first.stretch.from_ns, profiler::Window{});
    sum->add(*std::move(part)).IgnoreError();
  }
};

absl::StatusOr<Profile> collect(Target& target, const Request& request) {
  const Nanoseconds began = steady_now(), length = request.length.value_or(kUsualLength);
  target.ask(Task::Profile, request.targets_flags);
  Collection collection;
  bool goes_on = true;
  // The time runs from the first answer, for which it waits at least a second.
  Nanoseconds deadline = began + std::max(length, kSecond);
  for (bool is_awaited = true; goes_on && steady_now() < deadline && pause_briefly();) {
    goes_on = collection.take_from(target);
    if (target.answered() > 0 && std::exchange(is_awaited, false)) deadline = steady_now() + length;
  }
  const Nanoseconds waited = steady_now() - began;
  is_interrupted = 0;
  if (goes_on && target.answered() > 0) {
    target.ask_to_finish();
    while (collection.take_from(target) && pause_briefly()) {
    }
  }
  if (!collection.sum) {
    collection.failure.Update(collection.ending);
    return collection.failure.ok() ? blocked(target, waited, "there is no profile")
                                   : collection.failure;
  }
  absl::StatusOr<Profile> profile = collection.sum->result();
  if (!profile.ok()) return profile;
  std::ranges::copy(collection.notes, std::back_inserter(profile->notes));
  if (!collection.ending.ok()) {
    profile->notes.push_back({true, absl::StrCat(collection.ending.message(), ", after ",
                                                 profiler::format_duration(waited))});
    return profile;
  }
  note_silent_states(target, *profile);
  if (request.config.heap_snapshot) {
    const absl::Status status = add_heaps(target, kUsualLength, *profile);
    if (!status.ok()) profile->notes.push_back({true, std::string(status.message())});
  }
  return profile;
}

}  // namespace

void print_message(std::string_view text) {
  std::fputs(("perilune-attach: " + profiler::printable(text) + "\n").c_str(), stderr);
}

void catch_interruptions() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int) { is_interrupted = 1; });
}

bool pause_briefly() {
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return is_interrupted == 0;
}

std::optional<profiler::CapturePart> part_in(const Message& message) {
  profiler::ByteStream bytes(profiler::bytes_of_text(message.bytes));
  return profiler::CaptureReader(bytes).next_part();
}

absl::Status print_stacks(Target& target) {
  const absl::StatusOr<std::vector<Message>> answers =
      answers_to(Task::Stacks, target.is_agent() ? kPatienceWithAgent : kPatience, target);
  if (!answers.ok()) return answers.status();
  std::vector<std::string> texts = target.stacks_of_silent_states();
  for (const Message& answer : *answers) texts.push_back(answer.bytes);
  texts.resize(std::max(texts.size(), target.states()));
  std::printf("Process %d: %s\n", target.process().id(),
              profiler::printable(target.process().command_line()).c_str());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    std::printf("\nState %zu of %zu\n", i + 1, texts.size());
    if (texts[i].empty()) std::puts("  It could not be read; try again.");
    // The target may be another user's, and so its text is not to be trusted with the terminal.
    for (std::string_view rest = texts[i]; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      std::puts(profiler::printable(line).c_str());
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
  }
  std::fflush(stdout);
  return absl::OkStatus();
}

absl::Status write_heap(Target& target, const Request& request) {
  if (!profiler::output_holds_heap(request.heap_file)) {
    return absl::InvalidArgumentError(profiler::kHeapNeedsItsFormat);
  }
  Profile profile{.program = target.process().command_line()};
  absl::Status status = profiler::check_output(request.heap_file);
  if (status.ok()) status = add_heaps(target, request.length.value_or(kUsualLength), profile);
  if (!status.ok()) return status;
  note_silent_states(target, profile);
  for (const profiler::Note& note : profile.notes) print_message(note.text);
  target.leave();
  return profiler::write_output(profile, request.heap_file);
}

absl::Status write_profile(Target& target, const Request& request) {
  const profiler::Config& config = request.config;
  std::vector<profiler::Destination> outputs;
  for (const std::string& pattern : config.out) {
    const absl::StatusOr<std::string> path = profiler::checked_output(pattern, config);
    if (!path.ok()) return path.status();
    outputs.emplace_back(*path);
  }
  const std::string program = target.process().command_line();
  absl::StatusOr<Profile> profile = collect(target, request);
  if (!profile.ok()) return profile.status();
  target.leave();
  profile->program = program;
  absl::Status status;
  for (const profiler::Destination& output : outputs) {
    status.Update(
        output.write(*profile, {.weight = config.weight, .max_stacks = config.max_stacks}));
  }
  if (outputs.empty() || !status.ok()) {
    const auto screen = profiler::ProgramStream::standard_output();
    screen.write(profiler::summary_text(*profile, config.weight, screen));
    return status;
  }
  for (const profiler::Note& note : profile->notes) {
    if (note.warning) print_message("warning: " + note.text);
  }
  return status;
}

}  // namespace perilune::attach
