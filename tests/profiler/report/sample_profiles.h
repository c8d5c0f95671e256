// Profiles for tests: small ones written as folded stacks, and one that has every kind of row.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "profiler/analysis/flat_figures.h"
#include "profiler/capture/input.h"
#include "profiler/export/output.h"
#include "profiler/report/views.h"

namespace perilune::profiler {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline Profile profile_of(std::string_view bytes) {
  return read_input(bytes_of_text(bytes)).value().profile;
}

inline std::string refusal_of(std::string_view bytes) {
  return std::string(read_input(bytes_of_text(bytes)).status().message());
}

inline std::string stacks_of(const Profile& profile, Weight weight = Weight::Time) {
  return folded_stacks(profile, weight, 0);
}

inline std::string view_of(PrintView* print, const Profile& profile,
                           const ReportOptions& options = {}) {
  TextPage page(false);
  print(profile, options, page);
  return page.text();
}

inline FunctionId id_of(const Profile& profile, std::string_view name) {
  return static_cast<FunctionId>(std::ranges::find(profile.functions, name, &Function::name) -
                                 profile.functions.begin());
}

inline FunctionRow row_of(const Profile& profile, std::string_view name) {
  return figures_by_function(profile).at(index_of(id_of(profile, name)));
}

inline std::string file_bytes(const std::string& path) {
  std::string bytes;
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return bytes;
  for (int byte = 0; (byte = std::fgetc(file)) != EOF;) bytes += static_cast<char>(byte);
  std::fclose(file);
  return bytes;
}

// version_1.plcap holds this very profile, so its values must stay as they are.
inline Profile full_profile() {
  constexpr FunctionId kMain{7};
  constexpr FunctionId kWork{8};
  constexpr FunctionId kRep{9};
  constexpr FunctionId kZone{10};
  Profile profile{.mode = Mode::Trace,
                  .figures = Figures::of(Mode::Trace, true, true),
                  .program = "app.lua",
                  .hz = 999,
                  .start_unix_ns = 1'700'000'000'000'000'000,
                  .wall_time_ns = 1100,
                  .cpu_time_ns = 900,
                  .overhead_ns = 60,
                  .outside_ns = 40,
                  .samples = 3};
  profile.functions.insert(
      profile.functions.end(),
      {{FunctionKind::Script, "<main>", "app.lua", "/nowhere/app.lua", 0, 0},
       {FunctionKind::Script, "work", "app.lua", "/nowhere/app.lua", 1, 3, 1, true},
       {FunctionKind::Builtin, "string.rep"},
       {FunctionKind::Zone, "physics"}});
  profile.allocation_types = {"table", "string"};
  profile.gc_phases = {"mark", "sweep"};
  profile.tasks.push_back({"pump", 2, 5, 300, 120});
  profile.workers = {{"main", 4242, 3, 1100, 900}};
  profile.tree.nodes.insert(profile.tree.nodes.end(),
                            {{kMain, NodeId{0}, {{100, 90, 1, 64, 1, 64, 1}}},
                             {kZone, NodeId{1}, {{50, 40, 1}}},
                             {kWork, NodeId{2}, {{500, 450, 4}}},
                             {kRep, NodeId{3}, {{250, 220, 8, 800, 8, 200, 2}}},
                             {FunctionId::GarbageCollector, NodeId{4}, {{100, 100}}}});
  profile.records = {{kMain, 1, 100, 1000, 90, 900, 1000, 1000, 1},
                     {kZone, 1, 50, 900, 40, 810, 900, 900},
                     {kWork, 4, 500, 850, 450, 770, 150, 300, 2},
                     {kRep, 8, 250, 350, 220, 320, 20, 130},
                     {FunctionId::GarbageCollector, 0, 100, 100, 100, 100}};
  profile.edges = {
      {FunctionId::Root, kMain, 1}, {kMain, kZone, 1}, {kZone, kWork, 4, 1}, {kWork, kRep, 8}};
  profile.lines = {{{kWork, 2}, 750, 670}, {{kMain, 4}, 150, 130}};
  profile.sites = {{kMain, {kMain, 4}, TypeId{0}, 1, 64, 1, 64},
                   {kRep, {kWork, 2}, TypeId{1}, 8, 800, 2, 200}};
  profile.gc = {.cycles = 1, .freed_bytes = 600, .peak_heap_bytes = 5000};
  profile.gc.pauses.add(100);
  profile.gc.recent = profile.gc.longest = {{400, 100, NodeId{5}, 1}};
  profile.events = {
      {.timestamp_ns = 100, .function = kZone, .stack = NodeId{2}, .kind = EventKind::ZoneEnter},
      {.timestamp_ns = 150,
       .function = kWork,
       .stack = NodeId{3},
       .kind = EventKind::FunctionEnter},
      {.timestamp_ns = 400,
       .value = 100,
       .stack = NodeId{5},
       .kind = EventKind::GcPause,
       .detail = 1},
      {.timestamp_ns = 550,
       .value = 400,
       .function = kWork,
       .stack = NodeId{3},
       .kind = EventKind::FunctionExit},
      {.timestamp_ns = 600, .value = 7, .task = TaskId{1}, .kind = EventKind::TaskSwitch}};
  profile.dropped_events = 11;
  profile.event_counts = {14, 14, 9, 1, 1, 0, 3, 4, 0};
  profile.metrics = {{"loss", "nats", 2, 0.25, 0.25, 0.5, 0.75}};
  profile.system_metrics = {{"rss", "bytes", 1, 4096, 4096, 4096, 4096}};
  profile.frames.durations.add(1000);
  profile.frames.slowest = {{WorkerId{}, 1, 1000}};
  profile.frames.kept = {
      {WorkerId{}, 1, true, 0, 1000, 100, 864, {{0, 0.25}}, {{0, 4096}}, profile.tree}};
  profile.notes = {{false, "a remark"}};
  profile.sources = {
      {"/nowhere/app.lua", "local function work()\n\treturn ('x'):rep(75)\nend\nlocal t = {}\n"}};
  return profile;
}

}  // namespace perilune::profiler
