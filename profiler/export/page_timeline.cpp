#include <algorithm>
#include <utility>

#include "profiler/analysis/combining/profile_sum.h"
#include "profiler/analysis/keyed_rows.h"
#include "profiler/analysis/timeline.h"
#include "profiler/export/page_data.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

// These keep the page to a few megabytes, and its tracks to what a reader would scroll through.
constexpr std::size_t kPageSpans = 150'000;
constexpr std::uint32_t kPageSpanDepth = 40;
constexpr std::size_t kPageCoroutineTracks = 16;

Nanoseconds length_of(const Span& span) { return span.end_ns - span.start_ns; }

std::size_t count_spans(const std::vector<Track>& tracks) {
  std::size_t count = 0;
  for (const Track& track : tracks) count += track.spans.size();
  return count;
}

void drop_quiet_coroutines(std::vector<Track>& tracks) {
  std::vector<std::pair<std::int64_t, std::size_t>> busiest;
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    if (tracks[i].coroutine != 0) busiest.emplace_back(-tracks[i].running_ns, i);
  }
  std::sort(busiest.begin(), busiest.end());
  for (std::size_t i = kPageCoroutineTracks; i < busiest.size(); ++i)
    tracks[busiest[i].second].spans.clear();
}

// No span is longer than the one around it, so what is left still nests.
void drop_short_spans(std::vector<Track>& tracks) {
  std::vector<Nanoseconds> lengths;
  for (Track& track : tracks) {
    std::erase_if(track.spans, [](const Span& span) { return span.depth >= kPageSpanDepth; });
    for (const Span& span : track.spans) lengths.push_back(length_of(span));
  }
  if (lengths.size() <= kPageSpans) return;
  const auto longest_dropped = lengths.end() - kPageSpans - 1;
  std::nth_element(lengths.begin(), longest_dropped, lengths.end());
  for (Track& track : tracks) {
    std::erase_if(track.spans,
                  [&](const Span& span) { return length_of(span) <= *longest_dropped; });
  }
}

// For the figures of a range of time. A pause counts as a sample, and one sample may stand for a
// few.
std::vector<Event> page_samples(const Profile& profile) {
  constexpr std::size_t kPageSamples = 60'000;
  std::vector<Event> all = timeline_samples(profile);
  const Nanoseconds ring_start =
      profile.events.empty() ? INT64_MAX : profile.events.front().timestamp_ns;
  for (const std::vector<Event>* events : {&profile.outline, &profile.events}) {
    for (Event event : *events) {
      if (event.kind != EventKind::GcPause) continue;
      if (events == &profile.outline && event.timestamp_ns >= ring_start) continue;
      event.timestamp_ns += event.value;
      all.push_back(event);
    }
  }
  if (all.size() <= kPageSamples) return all;
  double whole = 0;
  for (const Event& event : all) whole += static_cast<double>(event.value);
  std::vector<Event> kept;
  double carried = 0;
  for (const Event& event : all) {
    if ((carried += static_cast<double>(event.value)) < whole / kPageSamples) continue;
    kept.emplace_back(event).value =
        static_cast<Nanoseconds>(std::min(std::exchange(carried, 0), 0x1p60));
  }
  return kept;
}

void write_page_track(const Profile& profile, const Track& track, JsonWriter& json) {
  // The families of colours that the page has for frames.
  constexpr std::array<std::string_view, 6> kColours = {"synthetic", "collector", "native",
                                                        "zone",      "script",    "script"};
  json.begin_object().field("name", printable(track_name(profile, track)));
  json.field("kind", kColours[index_of(track.kind)]);
  json.column("starts", track.spans, [](const Span& span) { return span.start_ns; });
  json.column("durations", track.spans, length_of);
  json.column("depths", track.spans, [](const Span& span) { return span.depth; });
  json.key("cut").begin_array();
  for (const Span& span : track.spans) {
    if (span.is_cut) json.value(&span - track.spans.data());
  }
  json.end_array();
  std::vector<std::string> names;
  KeyedRows<std::string> keys;
  json.column("subjects", track.spans, [&](const Span& span) -> std::uint64_t {
    if (track.shows_functions()) return span.subject;
    const std::string name = span_name(profile, track, span);
    return keys.place(names, name, name);
  });
  if (!track.shows_functions()) json.column("names", names, printable);
  json.end_object();
}

}  // namespace

void write_page_timeline(const Profile& profile, std::span<const NodeId> moved_to,
                         JsonWriter& json) {
  std::vector<Track> tracks = timeline_tracks(profile);
  const std::size_t all = count_spans(tracks);
  drop_quiet_coroutines(tracks);
  drop_short_spans(tracks);
  // Calls go many rows deep, and samples are there only where they cover more of the run.
  keep_first_by(tracks, SIZE_MAX, [](const Track& track) {
    return track.coroutine != 0 || track.kind == TrackKind::Calls;
  });
  json.begin_object().field("omitted", all - count_spans(tracks));
  json.field("dropped", profile.dropped_events).field("hasOutline", !profile.outline.empty());
  json.field("ringStart", profile.events.empty() ? 0 : profile.events.front().timestamp_ns);
  json.key("tracks").begin_array();
  for (const Track& track : tracks) {
    if (!track.spans.empty()) write_page_track(profile, track, json);
  }
  const std::vector<Event> samples = page_samples(profile);
  json.end_array().key("samples").begin_object();
  json.column("ends", samples, [](const Event& event) { return event.timestamp_ns; });
  json.column("times", samples, [](const Event& event) { return event.value; });
  json.column("nodes", samples,
              [&](const Event& event) { return index_of(moved_to[index_of(event.stack)]); });
  json.end_object().end_object();
}

}  // namespace perilune::profiler
