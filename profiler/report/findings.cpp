#include "profiler/report/findings.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/str_cat.h"
#include "profiler/heap/analysis.h"
#include "profiler/report/evidence.h"
#include "profiler/report/statements.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

constexpr Nanoseconds kMillisecond = 1'000'000;
// In a shorter run, 5% is a single sample.
constexpr Nanoseconds kShortestJudgedRun = 20 * kMillisecond;
// Lines past this many, by the bytes that they allocate, can't have 5% of anything.
constexpr std::size_t kSuspectLines = 20;

using Findings = std::vector<Finding>;

void report(Findings& found, SourceLine where, double share, const std::string& evidence,
            const std::string& remedy, const char* of_what = "time") {
  if (share < kLeastFindingShare || where.function == FunctionId::None) return;
  found.push_back(
      {.where = where,
       .share = share,
       .message = absl::StrCat("line ", where.line, " ", evidence, " (", std::lround(100 * share),
                               "% of the ", of_what, "); ", remedy)});
}

template <typename Row>
std::span<const Row> suspects(const std::vector<Row>& rows) {
  return std::span(rows).first(std::min(rows.size(), kSuspectLines));
}

// The line that makes a string from its own last value, if the row's allocations are of one.
std::optional<SourceLine> line_that_grows(Evidence& evidence, const Evidence::Allocated& row,
                                          bool by_operators) {
  // Copying less costs no more than the concatenation itself.
  constexpr std::int64_t kLongString = 1024, kManyTimes = 100;
  if (row.count < kManyTimes || row.bytes / row.count < kLongString) return std::nullopt;
  if (evidence.sources.line(row.where).empty()) {
    if (by_operators && row.bytes / row.count >= 8 * kLongString) return row.where;
    return std::nullopt;
  }
  const auto grows = by_operators ? appends_to_itself : formats_itself;
  if (grows(evidence.sources, row.where)) return row.where;
  // LuaJIT may charge the line that follows.
  const SourceLine previous{row.where.function, row.where.line - 1};
  if (evidence.profile.figures.has(Figure::Compiled) && grows(evidence.sources, previous))
    return previous;
  return std::nullopt;
}

void find_quadratic_concat(Evidence& evidence, Findings& found) {
  for (const bool by_operators : {true, false}) {
    // Lua 5.1 and LuaJIT don't say what they allocate.
    const auto rows = evidence.allocated({"string", "other"}, by_operators);
    for (const Evidence::Allocated& row : suspects(rows)) {
      const std::optional<SourceLine> where = line_that_grows(evidence, row, by_operators);
      if (!where || std::ranges::count(found, *where, &Finding::where) != 0) continue;
      report(found, *where,
             evidence.share(evidence.time_at(row.where) + evidence.collector_time_for(row.bytes)),
             absl::StrCat("copied ", format_bytes(row.bytes), " in ", format_count(row.count),
                          " concatenations onto a growing string"),
             "collect the pieces and use table.concat");
    }
  }
}

void find_list_shifting(Evidence& evidence, Findings& found) {
  // Such a call moves hundreds of items.
  constexpr Nanoseconds kSlowCall = 150;
  // Where calls were not counted: it takes so many times as long as the code that makes it.
  constexpr Nanoseconds kOutweighsCaller = 3;
  for (const auto& [name, arguments] : {std::pair("insert", 3), std::pair("remove", 2)}) {
    const std::string builtin = absl::StrCat("table.", name);
    for (const Evidence::Calls& calls : evidence.calls_of({builtin})) {
      if (evidence.share(calls.self_ns) < kLeastFindingShare) continue;
      const SourceLine where = evidence.line_in(calls.caller, name);
      const std::string_view text = evidence.sources.line(where);
      if (text.find(name) != std::string_view::npos && !has_arguments(text, name, arguments))
        continue;
      const Nanoseconds time = std::min(calls.self_ns, evidence.time_at(where));
      if (calls.count > 0 ? calls.self_ns / calls.count < kSlowCall
                          : time < kOutweighsCaller * (evidence.time_at(where) - time))
        continue;
      report(
          found, where, evidence.share(time),
          absl::StrCat("spent ", format_duration(time), " in ", builtin,
                       ", which shifts every later item of a long list"),
          "keep the indices of a queue's first and last item, or add at the end and reverse once");
    }
  }
}

void find_repeated_compile(Evidence& evidence, Findings& found) {
  constexpr std::int64_t kManyTimes = 50, kLeastRepeats = 4;
  const auto loaders = evidence.calls_of({"load", "loadstring", "loadfile", "dofile"});
  // Any of these may have been at any of the lines.
  auto first_times = -static_cast<std::int64_t>(evidence.profile.repeated_compiles);
  for (const Evidence::Calls& calls : loaders) first_times += calls.count;
  for (const Evidence::Calls& calls : loaders) {
    if (calls.count < std::max(kManyTimes, kLeastRepeats * first_times)) continue;
    // `dofile` also runs what it has compiled.
    Nanoseconds time = calls.self_ns;
    if (const auto compiler = std::ranges::find(evidence.profile.records, FunctionId::Compiler,
                                                &CallRecord::function);
        compiler != evidence.profile.records.end()) {
      time = std::min(calls.total_ns, time + compiler->total_ns);
    }
    const SourceLine by_load = evidence.line_in(calls.caller, "load");
    const bool names_load = evidence.sources.line(by_load).find("load") != std::string_view::npos;
    report(found, names_load ? by_load : evidence.line_in(calls.caller, "dofile"),
           evidence.share(time),
           absl::StrCat("compiled the same code again and again, ", format_count(calls.count),
                        " times in all"),
           "compile it once, and keep the function");
  }
}

void find_closure_churn(Evidence& evidence, Findings& found) {
  constexpr std::int64_t kManyClosures = 100'000;
  // The line may do much else, so no more than this is put down to making one.
  constexpr Nanoseconds kMostPerClosure = 40;
  const Profile& profile = evidence.profile;
  const auto rows = evidence.allocated({"closure"}, true);
  const auto with_upvalues = evidence.allocated({"closure", "upvalue"}, true);
  for (const Evidence::Allocated& row : suspects(rows)) {
    const std::int64_t bytes =
        std::ranges::find(with_upvalues, row.where, &Evidence::Allocated::where)->bytes;
    // Closures that are kept are the program's data.
    if (row.count < kManyClosures ||
        bytes < 2 * static_cast<std::int64_t>(profile.gc.peak_heap_bytes))
      continue;
    // A closure is made at the line on which its definition ends.
    SourceLine where = row.where;
    for (const Function& function : profile.functions) {
      const Function& maker = profile.function(row.where.function);
      if (function.last_line == row.where.line && function.source == maker.source &&
          function.line > maker.line) {
        where.line = std::min(where.line, function.line);
      }
    }
    report(found, where,
           evidence.share(std::min(evidence.time_at(row.where), row.count * kMostPerClosure) +
                          evidence.collector_time_for(bytes)),
           absl::StrCat("made ", format_count(row.count), " short-lived closures"),
           "define the function once outside, and pass it what it captured");
  }
}

void find_error_flow(Evidence& evidence, Findings& found) {
  constexpr std::int64_t kManyErrors = 1000;
  const std::vector<Evidence::Calls> raisers = evidence.calls_of({"error"});
  const std::vector<Evidence::Calls> catchers = evidence.calls_of({"pcall", "xpcall"});
  auto errors =
      static_cast<std::int64_t>(evidence.profile.event_counts[index_of(EventKind::RuntimeError)]);
  std::int64_t raised = 0, attempts = 0;
  Nanoseconds raising = 0, catching = 0;
  for (const Evidence::Calls& calls : raisers) raised += calls.count, raising += calls.total_ns;
  for (const Evidence::Calls& calls : catchers) attempts += calls.count, catching += calls.self_ns;
  errors = std::max(errors, raised);
  // Where calls were not counted, only the time in `error` tells.
  if (evidence.profile.figures.has(Figure::Calls) ? errors < kManyErrors : raisers.empty()) return;
  const bool is_by_error = 2 * raised >= errors && !raisers.empty();
  if (!is_by_error && catchers.empty()) return;
  const Evidence::Calls most = std::ranges::max(
      is_by_error ? raisers : catchers, {},
      [](const Evidence::Calls& calls) { return std::pair(calls.count, calls.total_ns); });
  const double failing = std::min(share_of(errors, attempts), 1.0);
  report(
      found, evidence.line_in(most.caller, is_by_error ? "error" : "pcall"),
      evidence.share(raising + static_cast<Nanoseconds>(failing * static_cast<double>(catching))),
      absl::StrCat(is_by_error ? "raised " : "caught ",
                   errors > 0 ? format_count(is_by_error ? most.count : errors) + " " : "",
                   "errors in the ordinary course of things"),
      "test first, or return nil and a message");
}

void find_gc_pressure(Evidence& evidence, Findings& found) {
  // Nearly every program spends less.
  constexpr double kBusyCollector = 0.1;
  const GcFigures& gc = evidence.profile.gc;
  if (evidence.share(gc.pauses.total_ns) < kBusyCollector) return;
  const auto rows = evidence.allocated({}, false);
  for (const Evidence::Allocated& row : suspects(rows)) {
    // What is kept can't be saved.
    if (row.bytes < 2 * static_cast<std::int64_t>(gc.peak_heap_bytes)) continue;
    const Nanoseconds time = evidence.collector_time_for(row.bytes);
    report(found, row.where, evidence.share(time),
           absl::StrCat("made ", format_bytes(row.bytes), " of garbage in ",
                        format_count_of(row.count, "allocation"), ", which took ",
                        format_duration(time), " to collect"),
           "reuse one table or buffer, or pass the values themselves");
  }
}

void find_long_pause(Evidence& evidence, Findings& found) {
  // More than a frame at 60 a second.
  constexpr Nanoseconds kLongPause = 17 * kMillisecond;
  const Profile& profile = evidence.profile;
  // On a busy machine a pause also waits for the processor, which is not the program's doing.
  const GcPause* longest = nullptr;
  Nanoseconds time = 0;
  for (const GcPause& pause : profile.gc.longest) {
    if (pause.duration_ns - pause.off_processor_ns < kLongPause) continue;
    if (longest == nullptr) longest = &pause;
    time += pause.duration_ns;
  }
  if (longest == nullptr) return;
  NodeId cause = profile.tree[longest->stack].parent;
  const bool was_asked_for =
      profile.function(profile.tree[cause].function).name == "collectgarbage";
  const bool was_full =
      longest->phase < profile.gc_phases.size() && profile.gc_phases[longest->phase] == "full";
  while (cause != NodeId::Root &&
         profile.function(profile.tree[cause].function).kind != FunctionKind::Script) {
    cause = profile.tree[cause].parent;
  }
  if (cause == NodeId::Root) return;
  report(found,
         evidence.line_in(profile.tree[cause].function, was_asked_for ? "collectgarbage" : ""),
         evidence.share(time),
         absl::StrCat("stood still for ", format_duration(longest->duration_ns),
                      " in the longest of the collector's long pauses"),
         was_asked_for && was_full
             ? "if that matters, call collectgarbage(\"step\") often instead of collecting in full"
             : "if that matters, call collectgarbage(\"incremental\") at the start, or keep fewer "
               "objects");
}

void find_long_run(Evidence& evidence, Findings& found) {
  constexpr Nanoseconds kLongRun = 50 * kMillisecond;
  // A loop resumes many coroutines, or one many times, and they mostly yield soon.
  constexpr std::int64_t kFewestResumes = 10, kTimesUsual = 5;
  const std::vector<Task> tasks = task_rows(evidence.profile);
  std::int64_t resumes = 0;
  Nanoseconds all = 0;
  for (const Task& task : tasks)
    resumes += static_cast<std::int64_t>(task.resumes), all += task.run_ns;
  for (const Task& task : tasks) {
    if (resumes < kFewestResumes ||
        task.longest_run_ns < std::max(kLongRun, kTimesUsual * (all / resumes)))
      continue;
    SourceLine where = evidence.line_under(task.name);
    // A task that was given a name is known only to be under some resume.
    for (const char* resumer : {"coroutine.resume [C]", "coroutine.wrap function [C]"}) {
      if (where.function == FunctionId::None) where = evidence.line_under(resumer);
    }
    report(found, where, evidence.share(task.longest_run_ns),
           absl::StrCat("is the costliest in the coroutine ", task.name, ", which ran for ",
                        format_duration(task.longest_run_ns),
                        " without yielding and held up its loop"),
           "yield now and then in long work");
  }
}

// Without the live heap, the best sign of a leak's line is a table that it has grown large.
SourceLine likeliest_leak(const Evidence& evidence, std::int64_t growth) {
  if (evidence.profile.figures.has(Figure::LiveHeap)) {
    const std::vector<LineRow> rows = line_rows(evidence.profile, Weight::LiveBytes);
    return rows.empty() ? SourceLine{} : rows.front().where;
  }
  constexpr std::int64_t kLargeStorage = 2048, kFewGrowths = 200;
  // Where bytes are estimated, one stray pick looks like a few large blocks.
  const bool is_exact = evidence.profile.figures[Figure::Allocations] == Accuracy::Exact;
  const std::int64_t least_bytes = is_exact ? 0 : growth / 32;
  for (const Evidence::Allocated& row : evidence.allocated({"table_storage", "other"}, false)) {
    if (row.bytes < least_bytes) continue;
    if (row.count > 0 && row.count < kFewGrowths && row.bytes / row.count > kLargeStorage)
      return row.where;
  }
  const auto rows = evidence.allocated({}, false);
  return rows.empty() ? SourceLine{} : rows.front().where;
}

void find_heap_growth(Evidence& evidence, Findings& found) {
  constexpr std::int64_t kLeastGrowth = std::int64_t{8} << 20;
  constexpr std::size_t kFewestReadings = 5;
  for (const Worker& worker : evidence.profile.workers) {
    const std::vector<std::uint64_t>& floors = worker.heap_floors;
    if (floors.size() < kFewestReadings) continue;
    const auto at = [&](std::size_t quarter) {
      return static_cast<std::int64_t>(floors[(floors.size() - 1) * quarter / 4]);
    };
    const std::int64_t growth = at(4) - at(0);
    // Garbage that waits for a major collection can double a heap, but no more.
    bool is_steady = growth >= kLeastGrowth && at(4) / 5 > at(1) / 2;
    for (std::size_t quarter = 0; quarter < 4; ++quarter)
      is_steady &= at(quarter + 1) - at(quarter) > growth / 16;
    if (!is_steady) continue;
    const auto heap = analyse_heap(evidence.profile);
    const std::string remedy =
        heap && !heap->retainers.empty()
            ? "if that is not meant, see what " + heap->retainers.front().title() + " keeps"
            : "if that is not meant, --profile-heap-snapshot says who holds it";
    return report(
        found, likeliest_leak(evidence, growth), share_of(growth, at(4)),
        absl::StrCat("is the likeliest cause of the heap's growing through the whole run, from ",
                     format_bytes(at(0)), " to ", format_bytes(at(4))),
        remedy, "memory");
  }
}

void find_mostly_waiting(Evidence& evidence, Findings& found) {
  const Profile& profile = evidence.profile;
  // The kernel may always put the program aside on the same line, such as one that reads a clock.
  const Nanoseconds ready = total_weight(profile, Weight::Cpu) + profile.put_aside_ns;
  if (profile.lines.empty() || 2 * ready > evidence.whole) return;
  const auto waiting = [](const LineRecord& line) { return line.self_ns - line.cpu_self_ns; };
  const LineRecord line = std::ranges::max(profile.lines, {}, waiting);
  // On a busy machine every line waits a while, for the processor.
  if (line.cpu_self_ns > line.self_ns / 8) return;
  report(
      found, line.where, evidence.share(waiting(line)),
      absl::StrCat("waited for ", format_duration(waiting(line)), " without using the processor"),
      "faster Lua won't help, so wait less or overlap the waits; the weight cpu shows the rest");
}

struct FindingRule {
  std::string_view kind;
  void (*find)(Evidence&, Findings&);
};

constexpr auto kFindingRules = std::to_array<FindingRule>({
    {"quadratic_concat", find_quadratic_concat},
    {"list_shifting", find_list_shifting},
    {"repeated_compile", find_repeated_compile},
    {"closure_churn", find_closure_churn},
    {"error_flow", find_error_flow},
    {"gc_pressure", find_gc_pressure},
    {"heap_growth", find_heap_growth},
    {"long_pause", find_long_pause},
    {"long_run", find_long_run},
    {"mostly_waiting", find_mostly_waiting},
});

void print_findings(const Profile& profile, std::span<const Finding> findings, TextPage& page) {
  page.heading("What to fix");
  SourceLines sources(profile);
  TextTable table{.columns = {{"", TextColumn::Align::Left}}};
  for (const Finding& finding : findings) {
    Cell place = line_cell(profile, finding.where);
    place.tone = Tone::Strong;
    table.rows.push_back({place});
    if (const Cell code = code_cell(sources.line(finding.where)); !code.text.empty()) {
      table.rows.push_back({Cell("  " + code.text, Tone::Faint)});
    }
    table.rows.push_back({"  " + finding.message});
  }
  page.table(table);
}

}  // namespace

std::vector<Finding> findings_of(const Profile& profile) {
  Findings all;
  if (!profile.mode || !profile.figures.has(Figure::LineTime)) return all;
  Evidence evidence(profile);
  if (evidence.whole < kShortestJudgedRun) return all;
  for (const FindingRule& rule : kFindingRules) {
    Findings found;
    rule.find(evidence, found);
    for (Finding& finding : found) {
      finding.kind = rule.kind;
      // The collector's trouble with a line is part of what an earlier rule found there.
      const bool is_explained =
          rule.find == find_gc_pressure && std::ranges::any_of(all, [&](const Finding& other) {
            return other.where.function == finding.where.function &&
                   (other.where.line == finding.where.line || other.kind == "closure_churn");
          });
      if (!is_explained) all.push_back(std::move(finding));
    }
  }
  std::ranges::sort(all, {}, [](const Finding& finding) {
    return std::tuple(-finding.share, finding.kind, finding.where.line);
  });
  return all;
}

void print_findings_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!require_figure(profile, Figure::LineTime, page)) return;
  const Findings findings = findings_of(profile);
  const std::size_t shown = std::min(findings.size(), options.rows_or(30));
  print_findings(profile, std::span(findings).first(shown), page);
  if (findings.empty()) page.line("  no known fault accounts for 5% of the time or memory");
  page.rows_left_out(shown, findings.size());
}

void print_top_findings(const Profile& profile, const ReportOptions& /*options*/, TextPage& page) {
  const Findings findings = findings_of(profile);
  if (findings.empty()) return;
  print_findings(profile, std::span(findings).first(std::min(findings.size(), kTopFindings)), page);
  page.rows_left_out(kTopFindings, findings.size());
}

}  // namespace perilune::profiler
