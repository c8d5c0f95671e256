#include "profiler/live/routes.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/export/output.h"
#include "profiler/export/page_data.h"
#include "profiler/live/scrapes.h"
#include "profiler/report/printable.h"
#include "profiler/system/clocks.h"
#include "profiler/web/page.h"

namespace perilune::profiler {
namespace {

constexpr const char* kHtml = "text/html; charset=utf-8";
constexpr const char* kJson = "application/json";
// More than a plot is wide.
constexpr std::size_t kLivePoints = 2000;
constexpr std::size_t kLiveStacks = 5000;
constexpr double kUsualScrapeSeconds = 30;
constexpr double kLongestScrapeSeconds = 3600;
// Leaves threads for the page.
constexpr int kMostScrapes = 8;
// A scrape covers a time that has been written by when it ends.
constexpr Nanoseconds kScrapeLag = 1'000'000'000;

Reply too_many_scrapes() { return {.body = "Too many scrapes at once.\n", .status = 429}; }

struct BadQuery {
  std::string name;
};

std::optional<double> number_in(const Query& query, const std::string& name) {
  const auto found = query.find(name);
  if (found == query.end()) return std::nullopt;
  double number = 0;
  if (!absl::SimpleAtod(found->second, &number) || !(std::abs(number) < 1e18)) throw BadQuery{name};
  return number;
}

// `from` and `to` are nanoseconds since the origin. `last` counts back from the end.
Window window_in(const Query& query, const FollowedRecording::Extent& extent) {
  Window window{extent.from, extent.until + 1};
  if (const auto last = number_in(query, "last")) {
    window.from = std::max<Nanoseconds>(window.from, extent.until - std::llround(*last));
  }
  if (const auto from = number_in(query, "from")) window.from = extent.origin + std::llround(*from);
  if (const auto to = number_in(query, "to")) window.until = extent.origin + std::llround(*to);
  return window;
}

class LivePages {
 public:
  LivePages(FollowedRecording& recording, const StackFilter& filter, const ReportOptions& options)
      : recording_(recording), filter_(filter), options_(options) {}

  Reply page(const Query& /*query*/) {
    Sink sink;
    sink.write(page_before_data());
    JsonWriter json(sink);
    write_page_data(Profile(), options_, json.begin_object().key("live"));
    json.end_object();
    sink.write(page_after_data());
    return {sink.take(), kHtml};
  }

  Reply frames(const Query& query) {
    const FollowedRecording::Extent extent = recording_.catch_up();
    const Window window = window_in(query, extent);
    Sink sink;
    JsonWriter json(sink);
    json.begin_object().field("problem", printable(extent.problem));
    json.field("from", window.from - extent.origin).field("to", window.until - extent.origin);
    json.field("isEmpty", extent.until == 0);
    json.field("age", unix_now() - extent.until);
    const Profile outline = recording_.outline(window);
    json.field("origin", extent.origin / 1'000'000);
    write_page_frames(outline, {}, kLivePoints, json.key("frames"));
    write_page_names(outline, json.key("functions").begin_object());
    write_page_runs(outline, json.end_object().key("runs"));
    json.end_object();
    return {sink.take(), kJson};
  }

  Reply stacks(const Query& query) {
    Profile profile = selected(query);
    const FollowedRecording::Extent extent = recording_.catch_up();
    // The page asks only for frames that it has seen.
    if (query.contains("frames") ? profile.frames.kept.empty()
                                 : !profile.mode && window_in(query, extent).until < extent.from) {
      return {R"({"isDeleted":true})", kJson};
    }
    profile.events = {};
    profile.lines = {};
    profile.frames.kept = {};
    profile.zone_runs = {};
    ReportOptions brief = options_;
    brief.max_stacks = kLiveStacks;
    Sink sink;
    JsonWriter json(sink);
    write_page_data(profile, brief, json);
    return {sink.take(), kJson};
  }

  Reply report(const Query& query) {
    return {render_output(selected(query), ".html", options_), kHtml};
  }

  Reply processor(const Query& query) {
    const Nanoseconds from = unix_now() - kScrapeLag;
    const std::optional<Nanoseconds> length = wait_out_scrape(query);
    if (!length) return too_many_scrapes();
    recording_.catch_up();
    Profile profile = recording_.profile({{from, from + *length}});
    apply_filter(filter_, profile);
    profile.start_unix_ns = from;
    profile.wall_time_ns = *length;
    return time_scrape(std::move(profile), options_);
  }

  Reply heap(const Query& query) {
    const auto heap_now = [this] {
      recording_.catch_up();
      Profile profile = recording_.heap();
      profile.start_unix_ns = unix_now();
      profile.wall_time_ns = 0;
      return profile;
    };
    Profile before = heap_now();
    if (!query.contains("seconds")) {
      apply_filter(filter_, before);
      return heap_scrape(std::move(before), options_);
    }
    const std::optional<Nanoseconds> length = wait_out_scrape(query);
    if (!length) return too_many_scrapes();
    Profile after = heap_now();
    after.start_unix_ns = before.start_unix_ns;
    after.wall_time_ns = *length;
    return heap_change_scrape(before, after, filter_, options_);
  }

 private:
  // How long it was, or none if there are too many at once.
  std::optional<Nanoseconds> wait_out_scrape(const Query& query) {
    const double seconds = number_in(query, "seconds").value_or(kUsualScrapeSeconds);
    if (seconds <= 0 || seconds > kLongestScrapeSeconds) throw BadQuery{"seconds"};
    const absl::Cleanup leave = [this] { --scrapes_; };
    if (++scrapes_ > kMostScrapes) return std::nullopt;
    const Nanoseconds length = std::llround(seconds * 1e9);
    std::this_thread::sleep_for(std::chrono::nanoseconds(length));
    return length;
  }

  Profile selected(const Query& query) {
    Selection selection{.window = window_in(query, recording_.catch_up()),
                        .by_frames = query.contains("frames")};
    if (query.contains("worker")) selection.worker = query.at("worker");
    selection.process = std::llround(number_in(query, "process").value_or(0));
    Profile profile = recording_.profile(selection);
    apply_filter(filter_, profile);
    return profile;
  }

  FollowedRecording& recording_;
  const StackFilter& filter_;
  const ReportOptions& options_;
  std::atomic<int> scrapes_ = 0;
};

}  // namespace

Routes live_routes(FollowedRecording& recording, const StackFilter& filter,
                   const ReportOptions& options) {
  const auto pages = std::make_shared<LivePages>(recording, filter, options);
  const auto route = [&](Reply (LivePages::*answer)(const Query&)) {
    return [pages, answer](const Query& query) -> Reply {
      try {
        return ((*pages).*answer)(query);
      } catch (const BadQuery& bad) {
        return {.body = "The value of '" + bad.name + "' is not a number within its range.\n",
                .status = 400};
      }
    };
  };
  return {{"/", route(&LivePages::page)},
          {"/report", route(&LivePages::report)},
          {"/data/frames", route(&LivePages::frames)},
          {"/data/stacks", route(&LivePages::stacks)},
          {"/debug/pprof/profile", route(&LivePages::processor)},
          {"/debug/pprof/heap", route(&LivePages::heap)},
          {"/debug/pprof/allocs", route(&LivePages::heap)}};
}

Routes report_routes(const Profile& profile, const ReportOptions& options) {
  const auto page = [&](const Query&) -> Reply {
    return {render_output(profile, ".html", options), kHtml};
  };
  const auto heap = [&](const Query&) { return heap_scrape(profile, options); };
  return {{"/", page},
          {"/debug/pprof/profile", [&](const Query&) { return time_scrape(profile, options); }},
          {"/debug/pprof/heap", heap},
          {"/debug/pprof/allocs", heap}};
}

}  // namespace perilune::profiler
