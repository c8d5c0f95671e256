#include <random>

#include "profiler/analysis/requests.h"
#include "profiler/capture/capture_reader.h"
#include "profiler/capture/capture_writer.h"
#include "profiler/export/formats.h"
#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

std::string capture_of(const Profile& profile) { return render_output(profile, ".plcap"); }

std::string warnings_in(const Profile& profile) {
  std::string text;
  for (const Note& note : profile.notes) text += note.warning ? note.text + "\n" : "";
  return text;
}

std::vector<std::pair<ChunkKind, std::string>> chunks_of(const std::string& capture) {
  ByteStream stream(bytes_of_text(capture));
  ChunkReader reader(stream);
  std::vector<std::pair<ChunkKind, std::string>> chunks;
  while (const std::optional<Chunk> chunk = reader.next())
    chunks.emplace_back(chunk->kind, chunk->payload);
  return chunks;
}

std::string capture_from(const std::vector<std::pair<ChunkKind, std::string>>& chunks) {
  std::string capture = capture_header();
  for (const auto& [kind, payload] : chunks) append_chunk(kind, payload, capture);
  return capture;
}

TEST(Capture, LosesNothing) {
  EXPECT_EQ(profile_of(capture_of(full_profile())), full_profile());
  EXPECT_EQ(profile_of(capture_of(Profile())), Profile());
  EXPECT_EQ(profile_of(capture_of(profile_of("a;b 1.5"))), profile_of("a;b 1.5"));
}

TEST(Capture, KeepsEventsWithLongNumbersAcrossChunks) {
  Profile profile = full_profile();
  Event event = profile.events.back();
  for (int i = 0; i < 9000; ++i) {
    event.timestamp_ns = (std::int64_t{1} << 50) + i;
    event.value = (i % 2 == 0 ? 1 : -1) * (std::int64_t{1} << (i % 50));
    profile.events.push_back(event);
  }
  const std::string capture = capture_of(profile);
  EXPECT_GT(chunks_of(capture).size(), chunks_of(capture_of(full_profile())).size() + 3);
  EXPECT_EQ(profile_of(capture), profile);
}

TEST(Capture, VersionOneAlwaysOpens) {
  Profile expected = full_profile();
  expected.vm = "Perilune";  // The capture names none, and only our VM wrote such captures.
  for (const Figure later : {Figure::Peak, Figure::PeakByStack, Figure::Zones}) {
    expected.figures[later] = Accuracy::Absent;
  }
  EXPECT_EQ(profile_of(file_bytes(FIXTURES "version_1.plcap")), expected);
}

TEST(Capture, VersionOneFromLuaJitAlwaysOpens) {
  const Profile profile = profile_of(file_bytes(FIXTURES "version_1_luajit.plcap"));
  EXPECT_EQ(profile.vm, "LuaJIT 2.1");
  EXPECT_EQ(profile.samples, 525);
  EXPECT_THAT(render_output(profile, ".json"), HasSubstr("\"compiled_ns\":944161776"));
  EXPECT_EQ(profile_of(capture_of(profile)), profile);
}

TEST(Capture, VersionOneWithAHeapAndLineCountsAlwaysOpens) {
  const Profile profile = profile_of(file_bytes(FIXTURES "version_1_heap_and_work.plcap"));
  const std::string report = render_output(profile, ".json");
  EXPECT_THAT(report, HasSubstr(R"("work":17534,"work_version":1)"));
  EXPECT_THAT(report, HasSubstr(R"("path":"shipping","type":"table","self_bytes":4192,)"));
  EXPECT_THAT(report, HasSubstr(R"("peak_at_ns":5570814)"));
  EXPECT_THAT(render_output(profile, ".lcov"), HasSubstr("BRDA:23,0,0,100\nBRDA:23,0,1,300\n"));
  EXPECT_EQ(render_output(profile_of(capture_of(profile)), ".json"), report);
}

TEST(Capture, VersionOneWithZonesAndWaitsAlwaysOpens) {
  const Profile profile = profile_of(file_bytes(FIXTURES "version_1_requests.plcap"));
  ASSERT_EQ(profile.zone_runs.size(), 10);
  EXPECT_EQ(profile.zones.at(0).durations.count, 20);
  EXPECT_EQ(profile.zone_runs[0].text, "GET /5");
  EXPECT_GT(profile.zone_runs[1].held_up_ns, 50'000'000);
  EXPECT_EQ(wait_rows(profile).at(0).count, 20);
  EXPECT_GT(profile.outline.size(), 10);
  EXPECT_EQ(profile_of(capture_of(profile)), profile);
}

TEST(Capture, VersionOneOfAKilledRecordingAlwaysOpens) {
  const Profile profile = profile_of(file_bytes(FIXTURES "version_1_blocked.plcap"));
  EXPECT_THAT(render_output(profile, ".folded"),
              HasSubstr("serve ((command line):1);io.read [C] "));
}

TEST(Capture, VersionOneFromABusyMachineAlwaysOpens) {
  const Profile profile = profile_of(file_bytes(FIXTURES "version_1_put_aside.plcap"));
  EXPECT_EQ(profile.put_aside_ns, 224660625);
}

TEST(Capture, VersionOneWithPausesOnABusyMachineAlwaysOpens) {
  const Profile profile = profile_of(file_bytes(FIXTURES "version_1_pauses.plcap"));
  EXPECT_EQ(profile.gc.longest.at(0).duration_ns, 70233462);
  EXPECT_EQ(profile.gc.longest.at(0).off_processor_ns, 64256591);
}

TEST(Capture, VersionOneWithRepeatedCompilesAlwaysOpens) {
  const Profile profile = profile_of(file_bytes(FIXTURES "version_1_compiles.plcap"));
  EXPECT_EQ(profile.repeated_compiles, 99);
}

TEST(Capture, IsReadThroughGzipAndByteByByte) {
  const std::string capture = capture_of(full_profile());
  const std::string members = gzip(capture.substr(0, 100)) + gzip(capture.substr(100));
  for (const std::string& bytes : {capture, members}) {
    const ByteSource source = bytes_of_text(bytes);
    const auto trickle = [&](std::span<char> buffer) { return source(buffer.first(1)); };
    EXPECT_EQ(read_input(trickle).value().profile, full_profile());
  }
}

TEST(Capture, CutGzipGivesWhatCameBefore) {
  const std::string packed = gzip(capture_of(full_profile()));
  const Profile profile = profile_of(packed.substr(0, packed.size() - 40));
  EXPECT_EQ(profile.tree, full_profile().tree);
  EXPECT_THAT(warnings_in(profile), HasSubstr("gzip data is cut short"));
}

TEST(Capture, CutAtAnyByteGivesTheWholeChunksAndAWarning) {
  const std::string capture = capture_of(full_profile());
  auto chunks = chunks_of(capture);
  while (chunks.back().first != ChunkKind::Nodes) chunks.pop_back();
  const std::size_t end_of_tree = capture_from(chunks).size();
  for (std::size_t size = 1; size < capture.size(); ++size) {
    const Profile profile = profile_of(capture.substr(0, size));
    ASSERT_THAT(warnings_in(profile), HasSubstr("truncated")) << size;
    ASSERT_EQ(profile.tree, size >= end_of_tree ? full_profile().tree : FlameTree()) << size;
  }
}

TEST(Capture, AFlippedBitCostsOneChunkAndGivesAWarning) {
  const std::string capture = capture_of(full_profile());
  for (std::size_t i = 0; i < capture.size(); ++i) {
    std::string damaged = capture;
    damaged[i] = static_cast<char>(damaged[i] ^ (1 << (i % 8)));
    const Profile profile = profile_of(damaged);
    ASSERT_THAT(warnings_in(profile), Not(IsEmpty())) << i;
    ASSERT_EQ(profile.wall_time_ns, 1100) << i;
    const int tables_lost = (total_weight(profile, Weight::Time) != 1000) +
                            (total_weight(profile, Weight::Calls) != 14) +
                            (total_weight(profile, Weight::AllocBytes) != 864) +
                            (profile.events.size() != 5);
    ASSERT_LE(tables_lost, 1) << i;
  }
}

TEST(Capture, LostNodesLeaveTheOthersTheirNames) {
  std::string text;
  for (int i = 0; i < 9000; ++i) text += "main;f" + std::to_string(i) + " 1\n";
  std::string capture = capture_of(profile_of(text));
  capture[capture.size() - 50'000] ^= 1;
  const std::string stacks = stacks_of(profile_of(capture));
  EXPECT_THAT(stacks, HasSubstr("main;f0 1\n"));
  EXPECT_THAT(stacks, HasSubstr("main;f8999 1\n"));
  EXPECT_LT(stacks.size(), text.size());
}

TEST(Capture, NonsenseWithRightChecksumsStillGivesEveryReport) {
  const auto chunks = chunks_of(capture_of(full_profile()));
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    auto changed = chunks;
    for (int i = 0; i < 6; ++i) {
      std::string& payload = changed[random() % (changed.size() - 1)].second;
      payload[random() % payload.size()] = static_cast<char>(random() % (i % 2 == 0 ? 256 : 12));
    }
    const Profile profile = profile_of(capture_from(changed));
    for (const View& view : all_views()) ASSERT_THAT(view_of(view.print, profile), Not(IsEmpty()));
    for (const OutputFormat& format : output_formats()) render_output(profile, format.extension);
    ASSERT_EQ(stacks_of(profile_of(capture_of(profile))), stacks_of(profile));
  }
}

TEST(Capture, SkipsChunksAndFieldsOfALaterRelease) {
  auto chunks = chunks_of(capture_of(full_profile()));
  std::string& notes =
      std::ranges::find(chunks, ChunkKind::Notes, [](auto& chunk) { return chunk.first; })->second;
  notes[2] += 2;
  notes += "\x05\x06";
  chunks.insert(chunks.begin() + 3, {ChunkKind{999}, "anything"});
  EXPECT_EQ(profile_of(capture_from(chunks)), full_profile());
}

TEST(Capture, RefusesANewerVersionByName) {
  EXPECT_THAT(refusal_of(capture_header(2) + capture_footer()),
              HasSubstr("version 2, which is newer"));
}

TEST(Capture, IncrementsAddUpButTheLiveHeapIsTheLatest) {
  std::string capture = capture_header();
  Profile increment = full_profile();
  for (std::uint64_t number = 0; number < 3; ++number) {
    encode_part(increment, number, Coverage::Increment,
                [&](std::string_view bytes) { capture += bytes; });
    increment.start_unix_ns += 2000;
  }
  const Profile sum = profile_of(capture + capture_footer());
  EXPECT_EQ(warnings_in(sum), "");
  EXPECT_EQ(sum.workers.size(), 1U);
  EXPECT_EQ(total_weight(sum, Weight::AllocBytes), 3 * 864);
  EXPECT_EQ(total_weight(sum, Weight::LiveBytes), 264);
  EXPECT_EQ(sum.tree.totals(Weight::LiveBytes)[0], 264);
  EXPECT_EQ(sum.frames.kept.back().start_ns, 4000);
}

TEST(Capture, ConcatenatedFilesMerge) {
  const Profile sum = profile_of(capture_of(full_profile()) + capture_of(full_profile()));
  EXPECT_EQ(warnings_in(sum), "");
  EXPECT_EQ(sum.wall_time_ns, 2200);
}

}  // namespace
}  // namespace perilune::profiler
