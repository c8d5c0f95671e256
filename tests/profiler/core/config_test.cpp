#include "profiler/core/config.h"

#include <gmock/gmock.h>

#include "profiler/core/flags.h"

namespace perilune::profiler {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::optional<Config> config_from(std::string_view text, std::string_view weaker = "") {
  Flags flags = Flags::parse(text).value();
  flags.inherit(Flags::parse(weaker).value());
  return flags.config().value();
}

std::string refusal_of(std::string_view text) {
  const absl::StatusOr<Flags> flags = Flags::parse(text);
  return std::string((flags.ok() ? flags->config().status() : flags.status()).message());
}

TEST(Flags, SetEveryKey) {
  const Config expected{.mode = Mode::Trace,
                        .hz = 50,
                        .sample_rate = 7,
                        .max_events = 0,
                        .max_nodes = 9,
                        .max_stacks = 3,
                        .live_heap = true,
                        .native = true,
                        .out = {"a b.folded", "c.json"},
                        .weight = Weight::Calls,
                        .record = "dir",
                        .worker_name = "w",
                        .max_file_size = 2048,
                        .max_total_size = std::uint64_t{3} << 30};
  EXPECT_EQ(config_from("--profile=trace --profile-hz 50 --profile-sample-rate=7\n"
                        "--profile-max-events=0 --profile-max-nodes=9 --profile-max-stacks=3 "
                        "--profile-live-heap --profile-native=true --profile-out='a b.folded' "
                        "--profile-out c.json --profile-weight=calls --profile-record=dir "
                        "--profile-worker-name=w --profile-max-file-size=2K "
                        "--profile-max-total-size=3GiB"),
            expected);
  EXPECT_FALSE(config_from("--profile-track-allocations=false")->track_allocations);
}

TEST(Flags, TurnProfilingOnAndOff) {
  EXPECT_EQ(config_from(""), std::nullopt);
  EXPECT_EQ(config_from("--profile"), Config{});
  EXPECT_EQ(config_from("--profile-hz=999"), Config{});
  EXPECT_EQ(config_from("--profile=off --profile-hz=5"), std::nullopt);
  EXPECT_EQ(config_from("--profile=off", "--profile=trace"), std::nullopt);
  EXPECT_EQ(config_from("--profile", "--profile=off"), Config{});
}

TEST(Flags, WinKeyByKey) {
  const auto config = config_from("--profile-out=c.txt --profile-hz=5",
                                  "--profile=trace --profile-out=a.txt --profile-out=b.txt");
  EXPECT_EQ(config->mode, Mode::Trace);
  EXPECT_EQ(config->hz, 5);
  EXPECT_THAT(config->out, ElementsAre("c.txt"));
}

TEST(Flags, LeaveTheWordAfterABoolean) {
  const char* const words[] = {"--profile-live-heap", "false"};
  EXPECT_EQ(Flags().take(words).value(), 1);
  EXPECT_EQ(Flags().take(std::span(words).subspan(1)).value(), 0);
}

TEST(Flags, NameTheMistakeAndWhatIsAllowed) {
  EXPECT_THAT(refusal_of("--profile=fast"), HasSubstr("'fast' for mode: expected metrics, sample"));
  EXPECT_THAT(refusal_of("--profile-hertz=1"), HasSubstr("--profile-hz"));
  EXPECT_THAT(refusal_of("--verbose"), HasSubstr("unknown flag '--verbose'"));
  EXPECT_THAT(refusal_of("--profile-out"), HasSubstr("needs a value"));
  EXPECT_THAT(refusal_of("--profile-out='x"), HasSubstr("quote"));
  EXPECT_THAT(refusal_of("--profile-live-heap=yes"), HasSubstr("true or false"));
  EXPECT_THAT(refusal_of("--profile-weight=calls"), HasSubstr("needs mode trace, not count"));
  EXPECT_THAT(refusal_of("--profile-weight=live_bytes"), HasSubstr("needs live_heap"));
  for (const std::string value : {"0", "-1", "1.5", "1K", "", "99999999999999999999", "100001"}) {
    EXPECT_THAT(refusal_of("--profile-hz=" + value), HasSubstr("from 1 to 100000")) << value;
  }
  for (const std::string value : {"5", "2MB", "M", "99999999999G"}) {
    EXPECT_THAT(refusal_of("--profile-max-file-size=" + value), HasSubstr("KiB")) << value;
  }
}

TEST(Config, ChecksValuesThatWereSetDirectly) {
  EXPECT_FALSE(Config{.hz = 0}.validate().ok());
  EXPECT_FALSE((Config{.track_allocations = false, .live_heap = true}.validate().ok()));
  EXPECT_THAT(Config{.sample_rate = 5}.warnings(), ElementsAre(HasSubstr("hz")));
}

}  // namespace
}  // namespace perilune::profiler
