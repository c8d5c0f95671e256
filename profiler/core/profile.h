// A Profile is everything that a run collected, as plain data.
//
// A snapshot of a Profiler makes one and a capture decodes into one; views, exporters and the
// script API only read it. Each figure is stored once: totals of the tree, allocations by type or
// by function, and means are sums that readers take. Names are raw bytes, which a writer escapes
// for its format. Timestamps count from the start of the profile.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profiler/core/event.h"
#include "profiler/core/histogram.h"
#include "profiler/core/ids.h"
#include "profiler/core/mode.h"

namespace perilune::profiler {

enum class FunctionKind : std::uint8_t {
  Synthetic,  // "(root)", "(garbage collector)"
  Script,     // "name (source:line)"
  Builtin,    // "string.gsub [C]": compiled code that scripts call.
  Zone,       // The name given.
  Native,     // A machine frame under a builtin; `source` is its library.
  Foreign,    // Read from another tool's stacks; the name is the whole label.
};

// A definition. Two are the same function exactly when they compare equal.
struct Function {
  FunctionKind kind = FunctionKind::Synthetic;
  std::string name{};
  std::string source{};         // One line: a path as it was given, or a description.
  std::string path{};           // Absolute path of the source, or empty if it is not a file.
  std::uint32_t line = 0;       // Where the definition starts; 0 for a whole chunk.
  std::uint32_t last_line = 0;  // Where it ends; 0 if unknown.
  std::uint32_t ordinal = 0;    // Tells apart definitions that agree in all of the above.
  bool captures = false;        // Its calls count as `closure_applied`.

  [[nodiscard]] std::string label() const;

  friend bool operator==(const Function&, const Function&) = default;
};

// The entries for the ids below FunctionId::FirstDefined, with which every function table starts.
std::vector<Function> reserved_functions();

// One number for each Weight.
struct Weights {
  std::array<std::int64_t, kWeightCount> values{};

  std::int64_t& operator[](Weight weight) { return values[index_of(weight)]; }
  std::int64_t operator[](Weight weight) const { return values[index_of(weight)]; }
  Weights& operator+=(const Weights& other) {
    for (std::size_t i = 0; i < kWeightCount; ++i) values[i] += other.values[i];
    return *this;
  }

  friend bool operator==(const Weights&, const Weights&) = default;
};

struct TreeNode {
  FunctionId function = FunctionId::Root;
  NodeId parent = NodeId::Root;
  Weights self{};  // Of this very stack, without its children. Never negative.

  friend bool operator==(const TreeNode&, const TreeNode&) = default;
};

// Node 0 is the root, and its own parent. Every other node comes after its parent, and siblings
// have different functions. A node may weigh nothing. A tree can be thousands of frames deep.
struct FlameTree {
  std::vector<TreeNode> nodes{TreeNode{}};

  const TreeNode& operator[](NodeId id) const { return nodes[index_of(id)]; }

  // For each node, its weight with that of all its descendants.
  [[nodiscard]] std::vector<std::int64_t> totals(Weight weight) const;
  // The functions from the outermost to `node`'s, without the root.
  [[nodiscard]] std::vector<FunctionId> stack(NodeId node) const;

  friend bool operator==(const FlameTree&, const FlameTree&) = default;
};

// Flat figures of one function. They stay right when the tree is truncated.
struct CallRecord {
  FunctionId function = FunctionId::None;
  std::uint64_t calls = 0;
  Nanoseconds self_ns = 0;
  Nanoseconds total_ns = 0;  // Counts each instant once, however the function recurses.
  Nanoseconds cpu_self_ns = 0;
  Nanoseconds cpu_total_ns = 0;
  Nanoseconds min_ns = 0;  // Of one call.
  Nanoseconds max_ns = 0;
  std::uint64_t closures_created = 0;
  Nanoseconds compiled_ns = 0;  // The part of `self_ns` in a JIT compiler's code.
  std::uint64_t runs = 0;       // How often its code began to run, as `line_counts` has it.

  friend bool operator==(const CallRecord&, const CallRecord&) = default;
};

// The caller is the root for calls that a host makes.
struct CallEdge {
  FunctionId caller = FunctionId::None;
  FunctionId callee = FunctionId::None;
  std::uint64_t calls = 0;
  std::uint64_t tail_calls = 0;  // Those among `calls` that ended the caller.

  friend bool operator==(const CallEdge&, const CallEdge&) = default;
};

// Sampled time and counted work at a line of script, with those of the builtins which it called.
struct LineRecord {
  SourceLine where{};
  Nanoseconds self_ns = 0;
  Nanoseconds cpu_self_ns = 0;
  std::uint64_t hits = 0;
  std::uint64_t work = 0;
  bool is_counted = false;  // It has code, and so no hits means that it never ran.

  friend bool operator==(const LineRecord&, const LineRecord&) = default;
};

// A test in the code, and how often it went each way.
struct Branch {
  SourceLine where{};
  std::uint32_t position = 0;  // Tells apart those of one function.
  std::uint64_t taken = 0;
  std::uint64_t passed = 0;

  friend bool operator==(const Branch&, const Branch&) = default;
};

// `function` made the allocations. `where` is the innermost line of script: its own, or for a
// builtin the line that called it. Every allocation is in exactly one site.
struct AllocationSite {
  FunctionId function = FunctionId::None;
  SourceLine where{};
  TypeId type{};
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::uint64_t live_count = 0;
  std::uint64_t live_bytes = 0;
  std::uint64_t peak_bytes = 0;  // Its part of the heap when that was largest.

  friend bool operator==(const AllocationSite&, const AllocationSite&) = default;
};

struct GcPause {
  Nanoseconds start_ns = 0;
  Nanoseconds duration_ns = 0;
  NodeId stack = NodeId::Root;  // The "(garbage collector)" node under the code that caused it.
  std::uint8_t phase = 0;       // Index into Profile::gc_phases.
  WorkerId worker{};
  Nanoseconds off_processor_ns = 0;  // At least this much of its duration.

  friend bool operator==(const GcPause&, const GcPause&) = default;
};

struct GcFigures {
  Histogram pauses{};
  std::uint64_t cycles = 0;
  std::uint64_t freed_bytes = 0;
  std::uint64_t peak_heap_bytes = 0;
  std::vector<GcPause> recent{};   // Oldest first; at most kRecentPauses.
  std::vector<GcPause> longest{};  // Longest first; at most kLongestPauses.
  Nanoseconds peak_at_ns = 0;

  static constexpr std::size_t kRecentPauses = 256;
  static constexpr std::size_t kLongestPauses = 16;

  friend bool operator==(const GcFigures&, const GcFigures&) = default;
};

// The coroutines of one name. Run times leave out the coroutines that they resume in turn.
struct Task {
  std::string name{};
  std::uint64_t count = 0;
  std::uint64_t resumes = 0;
  Nanoseconds run_ns = 0;
  Nanoseconds longest_run_ns = 0;

  friend bool operator==(const Task&, const Task&) = default;
};

// A named series of numbers: a program's metric, or a reading of the system.
struct Metric {
  std::string name{};
  std::string unit{};
  std::uint64_t count = 0;
  double last = 0;
  double min = 0;
  double max = 0;
  double sum = 0;
  std::uint64_t skipped = 0;  // Values that were NaN, which are in none of the figures but `last`.

  friend bool operator==(const Metric&, const Metric&) = default;
};

struct MetricValue {
  std::uint32_t column = 0;  // Index into Profile::metrics, or into Profile::system_metrics.
  double value = 0;

  friend bool operator==(const MetricValue&, const MetricValue&) = default;
};

// The time between two marks, or a one-second slice of a program that makes none.
struct Frame {
  WorkerId worker{};
  std::uint64_t index = 0;
  bool marked = true;  // False for a slice.
  Nanoseconds start_ns = 0;
  Nanoseconds duration_ns = 0;
  Nanoseconds gc_ns = 0;
  std::uint64_t alloc_bytes = 0;
  std::vector<MetricValue> metrics{};  // A column without a value is a gap.
  std::vector<MetricValue> system{};
  FlameTree tree{};  // Over the profile's functions; only a root in mode `metrics`.

  friend bool operator==(const Frame&, const Frame&) = default;
};

struct SlowFrame {
  WorkerId worker{};
  std::uint64_t index = 0;
  Nanoseconds duration_ns = 0;

  friend bool operator==(const SlowFrame&, const SlowFrame&) = default;
};

struct FrameFigures {
  Histogram durations{};             // Of every frame, kept or not.
  std::vector<SlowFrame> slowest{};  // Slowest first; a short list.
  std::vector<Frame> kept{};         // By start time.

  static constexpr std::size_t kSlowestFrames = 10;

  friend bool operator==(const FrameFigures&, const FrameFigures&) = default;
};

// All the runs of the zones of one name, each from its opening to its closing.
struct ZoneFigures {
  FunctionId zone = FunctionId::None;
  Histogram durations{};
  Nanoseconds gc_ns = 0;
  Nanoseconds suspended_ns = 0;

  friend bool operator==(const ZoneFigures&, const ZoneFigures&) = default;
};

// One of the slowest of those runs.
struct ZoneRun {
  FunctionId zone = FunctionId::None;
  WorkerId worker{};
  Nanoseconds start_ns = 0;
  Nanoseconds duration_ns = 0;
  Nanoseconds gc_ns = 0;
  Nanoseconds suspended_ns = 0;
  Nanoseconds held_up_ns = 0;  // Of that, while another coroutine's zone ran for long.
  std::string text{};
  SourceLine where{};  // The line of the user's own code at which it spent most of its time.
  FlameTree tree{};    // The stacks that were sampled in it, from the zone inward.

  static constexpr std::size_t kSlowestOfZone = 10;

  [[nodiscard]] Nanoseconds running_ns() const {
    return gc_ns + suspended_ns < duration_ns ? duration_ns - gc_ns - suspended_ns : 0;
  }

  // What runs are ranked by. One that hogs an event loop delays all that are in flight, and should
  // come before them; but a long wait in a busy server must still show.
  static Nanoseconds rank_of(Nanoseconds duration, Nanoseconds held_up) {
    return duration - (held_up / 2);
  }
  [[nodiscard]] Nanoseconds rank() const { return rank_of(duration_ns, held_up_ns); }

  friend bool operator==(const ZoneRun&, const ZoneRun&) = default;
};

// The times that coroutines were suspended at one line of the user's own code, and then resumed.
struct Wait {
  SourceLine where{};
  std::uint64_t count = 0;
  Nanoseconds total_ns = 0;
  Nanoseconds max_ns = 0;

  friend bool operator==(const Wait&, const Wait&) = default;
};

// Where a program is, if it could be read while the program was blocked.
struct BlockedStack {
  std::vector<FunctionId> functions{};  // Outermost first.
  SourceLine where{};

  friend bool operator==(const BlockedStack&, const BlockedStack&) = default;
};

struct Worker {
  std::string name{};
  std::int64_t process_id = 0;
  std::uint64_t samples = 0;
  Nanoseconds wall_time_ns = 0;
  Nanoseconds cpu_time_ns = 0;
  // The least size of its heap in each of a few equal parts of its run. A leak makes them rise.
  std::vector<std::uint64_t> heap_floors{};

  friend bool operator==(const Worker&, const Worker&) = default;
};

// Ordered, so that a merge takes the lesser. An absent figure is stored as 0 and never shown.
enum class Accuracy : std::uint8_t {
  Absent,
  Estimated,  // Sampled by bytes and scaled up.
  Sampled,    // From timer ticks.
  Exact,
};

enum class Figure : std::uint8_t {
  Time,     // By function and by stack.
  CpuTime,  // By function, stack and line.
  LineTime,
  Allocations,  // Sites: by function, line and type.
  AllocationsByStack,
  LiveHeap,  // Sites.
  LiveHeapByStack,
  Calls,         // By function and caller, with means.
  CallsByStack,  // With min_ns and max_ns.
  Tasks,         // With closures and the counts of events other than calls.
  Gc,            // Pauses, cycles and freed bytes.
  Compiled,      // `compiled_ns`.
  Peak,          // Sites, with `peak_at_ns`.
  PeakByStack,
  Work,  // By function and line, with hits and branches.
  WorkByStack,
  Waits,
  Zones,  // Durations are always exact. This is how well their suspended time is known.
};
inline constexpr std::size_t kFigureCount = index_of(Figure::Zones) + 1;

struct Figures {
  std::array<Accuracy, kFigureCount> accuracy{};

  // What a run in `mode` knows, if its runtime gives every probe and has no JIT compiler.
  static Figures of(Mode mode, bool track_allocations, bool live_heap, bool line_counts = false);

  Accuracy& operator[](Figure figure) { return accuracy[index_of(figure)]; }
  Accuracy operator[](Figure figure) const { return accuracy[index_of(figure)]; }
  [[nodiscard]] bool has(Figure figure) const { return (*this)[figure] != Accuracy::Absent; }
  // How well the tree knows `weight`.
  [[nodiscard]] Accuracy of_stacks(Weight weight) const;

  friend bool operator==(const Figures&, const Figures&) = default;
};

struct Note {
  bool warning = false;  // Data was lost or a setting has no effect; otherwise a remark.
  std::string text{};

  friend bool operator==(const Note&, const Note&) = default;
};

// The text of a source, so that reports still show the right lines after the file is edited.
struct SourceText {
  std::string key{};  // The `path` of its functions, or their `source` if it is not a file.
  std::string text{};

  friend bool operator==(const SourceText&, const SourceText&) = default;
};

// What one increment of a recording covers.
struct Stretch {
  Nanoseconds from_ns = 0;
  Nanoseconds until_ns = 0;
  // Spent by its end in a call that has not returned. A later increment has it under the true
  // stack, so it counts only in a worker's last one.
  Nanoseconds unfinished_ns = 0;

  friend bool operator==(const Stretch&, const Stretch&) = default;
};

struct HeapSnapshot;

struct Profile {
  std::optional<Mode> mode{};  // None before any start, and for another tool's stacks.
  Figures figures{};
  std::string program{};  // What ran, for titles.
  std::uint32_t hz = 0;
  std::uint32_t sample_rate = 1;
  Nanoseconds start_unix_ns = 0;
  // Nonzero for another tool's stacks: the time weight then holds their plain counts, multiplied
  // by this power of ten to keep fractions.
  std::int64_t count_scale = 0;

  // wall_time_ns = the tree's total time + overhead_ns + outside_ns, above mode `metrics`.
  Nanoseconds wall_time_ns = 0;
  Nanoseconds cpu_time_ns = 0;
  Nanoseconds overhead_ns = 0;
  Nanoseconds outside_ns = 0;
  std::uint64_t samples = 0;

  // Tables that ids index. They may hold entries that nothing refers to.
  std::vector<Function> functions = reserved_functions();
  std::vector<std::string> allocation_types{};
  std::vector<std::string> gc_phases{};
  std::vector<Task> tasks{Task{.name = "(main)"}};  // Entry 0 is no coroutine, and has no figures.
  std::vector<Worker> workers{};

  // In no particular order, with each key once, and without rows that are all zero.
  std::vector<CallRecord> records{};
  std::vector<CallEdge> edges{};
  std::vector<LineRecord> lines{};
  std::vector<AllocationSite> sites{};

  FlameTree tree{};
  GcFigures gc{};

  std::vector<Event> events{};  // Oldest first.
  std::uint64_t dropped_events = 0;
  std::uint64_t omitted_events = 0;  // In the ring, but not asked for in the snapshot.
  std::array<std::uint64_t, kCountedEventKinds> event_counts{};

  FrameFigures frames{};
  std::vector<Metric> metrics{};  // Ordered by name.
  std::vector<Metric> system_metrics{};

  Stretch stretch{};
  // What a recorder could not write: frames, and wall time of which nothing is known.
  std::uint64_t dropped_frames = 0;
  Nanoseconds dropped_ns = 0;

  std::vector<Note> notes{};
  std::vector<SourceText> sources{};  // Reports read the files that are missing here.

  // What the program ran on: "Perilune", "Lua 5.3". A merge lists each, with commas between.
  std::string vm{};

  std::vector<std::shared_ptr<const HeapSnapshot>> heaps{};  // One for each state that took one.
  std::vector<Branch> branches{};
  std::uint32_t work_version = 0;  // Work that was counted by different rules can't be compared.

  std::vector<ZoneFigures> zones{};
  std::vector<ZoneRun> zone_runs{};
  std::vector<Wait> waits{};
  // Where the ring has dropped events: samples and pauses of the whole run, thinned. Oldest first.
  std::vector<Event> outline{};
  bool is_incomplete = false;       // The file that it was read from was cut short or damaged.
  BlockedStack unfinished_stack{};  // That of `stretch.unfinished_ns`.
  // Of the wall time: the program was ready to run, but had no processor. It errs on the low side.
  Nanoseconds put_aside_ns = 0;
  // From mode `count`: how often a text was compiled that had been compiled before.
  std::uint64_t repeated_compiles = 0;

  [[nodiscard]] const Function& function(FunctionId id) const { return functions[index_of(id)]; }

  friend bool operator==(const Profile&, const Profile&) = default;
};

}  // namespace perilune::profiler
