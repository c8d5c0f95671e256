#include "profiler/capture/folded_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/tree_builder.h"
#include "profiler/capture/line_reader.h"
#include "profiler/core/formatted.h"
#include "profiler/core/weight_table.h"

namespace perilune::profiler {
namespace {

// Counts are summed in billionths, so that fractions add up exactly.
using Billionths = __uint128_t;
constexpr std::int64_t kBillion = 1'000'000'000;
constexpr std::string_view kBlanks = " \t\v\f\x1a";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

template <typename Number>
bool parse_whole(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

std::optional<Billionths> parse_count(std::string_view text) {
  if (std::uint64_t whole = 0; parse_whole(text, whole)) return Billionths{whole} * kBillion;
  double number = 0;
  if (!parse_whole(text, number) || !std::isfinite(number) || number < 0) return std::nullopt;
  // Anything this large is refused later, by its total.
  const double whole = std::floor(std::min(number, 1e19));
  const auto fraction =
      static_cast<std::uint64_t>(std::llround((number - std::floor(number)) * kBillion));
  return (Billionths{static_cast<std::uint64_t>(whole)} * kBillion) + fraction;
}

struct CountedStack {
  std::string_view stack;
  Billionths count;
};

std::optional<CountedStack> split_count(std::string_view line) {
  const std::size_t blank = line.find_last_of(" \t");
  if (blank == std::string_view::npos) return std::nullopt;
  const std::optional<Billionths> count = parse_count(line.substr(blank + 1));
  const std::string_view stack = trimmed(line.substr(0, blank));
  if (!count || stack.find_first_not_of("; \t") == std::string_view::npos) return std::nullopt;
  return CountedStack{stack, *count};
}

// Drops the marks for kernel, inlined and compiled code: "_[k]", "_[i]", "_[j]".
std::string_view without_annotation(std::string_view label) {
  const bool marked =
      label.size() > 4 && label.ends_with(']') && label.substr(label.size() - 4, 2) == "_[";
  return marked ? label.substr(0, label.size() - 4) : label;
}

// Recognises our own labels, so that diffs and hot paths work as on a capture.
Function function_labelled(std::string_view label) {
  if (label.ends_with(" [C]")) {
    return {.kind = FunctionKind::Builtin, .name = std::string(label.substr(0, label.size() - 4))};
  }
  const std::size_t open = label.find(" (");
  const std::size_t colon = label.rfind(':');
  Function script{.kind = FunctionKind::Script};
  if (label.ends_with(')') && open < colon && colon != std::string_view::npos &&
      parse_whole(label.substr(colon + 1, label.size() - colon - 2), script.line)) {
    script.name = label.substr(0, open);
    script.source = label.substr(open + 2, colon - open - 2);
    if (script.label() == label) return script;
  }
  return {.kind = FunctionKind::Foreign, .name = std::string(label)};
}

class FoldedStacks {
 public:
  FoldedStacks() {
    for (std::size_t i = index_of(FunctionId::Root) + 1; i < profile_.functions.size(); ++i) {
      functions_[profile_.functions[i].name] = static_cast<FunctionId>(i);
    }
  }

  void add(CountedStack line) {
    // Files are usually sorted, so most of a stack is that of the line before.
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(line.stack, previous_).in1 -
                                                 line.stack.begin());
    while (!path_.empty() && path_.back().end >= shared) path_.pop_back();
    NodeId node = path_.empty() ? NodeId::Root : path_.back().node;
    for (std::size_t start = path_.empty() ? 0 : path_.back().end + 1; start < line.stack.size();) {
      const std::size_t end = std::min(line.stack.find(';', start), line.stack.size());
      const std::string_view label = trimmed(line.stack.substr(start, end - start));
      if (!label.empty()) node = tree_.child(node, function(without_annotation(label)));
      path_.push_back({end, node});
      start = end + 1;
    }
    previous_ = line.stack;
    counts_.resize(tree_.tree().nodes.size());
    counts_[index_of(node)] += line.count;
    total_ += line.count;
  }

  absl::StatusOr<Profile> finish(std::optional<Weight> weight) && {
    Billionths step = kBillion;
    for (const Billionths count : counts_) {
      while (!weight && count % step != 0 && total_ / (step / 10) <= kLargestTotal) step /= 10;
    }
    if (total_ / step > kLargestTotal)
      return absl::OutOfRangeError("the counts are too large to add up");
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      tree_.self(static_cast<NodeId>(i))[weight.value_or(Weight::Time)] =
          static_cast<std::int64_t>((counts_[i] + (step / 2)) / step);
    }
    profile_.tree = std::move(tree_).finish();
    if (!weight) profile_.count_scale = static_cast<std::int64_t>(kBillion / step);
    profile_.figures[facts_of(weight.value_or(Weight::Time)).by_stack] = Accuracy::Sampled;
    return std::move(profile_);
  }

 private:
  struct PathStep {
    std::size_t end;  // Of the frame's text in the line.
    NodeId node;
  };

  FunctionId function(std::string_view label) {
    FunctionId& id = functions_[absl::string_view(label.data(), label.size())];
    if (id == FunctionId::None) {
      id = static_cast<FunctionId>(profile_.functions.size());
      profile_.functions.push_back(function_labelled(label));
    }
    return id;
  }

  Profile profile_;
  TreeBuilder tree_;
  HashMap<std::string, FunctionId> functions_;
  std::vector<Billionths> counts_;
  Billionths total_ = 0;
  std::string previous_;
  std::vector<PathStep> path_;
};

struct SkippedLines {
  std::size_t comments = 0;
  std::size_t others = 0;
  std::size_t first_other = 0;

  [[nodiscard]] std::string describe() const {
    const std::size_t all = comments + others;
    std::string text =
        absl::StrCat("skipped ", all,
                     all == 1 ? " line that is not a stack" : " lines that are not stacks", " (");
    if (comments > 0)
      absl::StrAppend(&text, comments, comments == 1 ? " comment" : " comments",
                      others > 0 ? ", " : "");
    if (others > 0)
      absl::StrAppend(&text, others, " without a stack and a count, from line ", first_other);
    return text + ")";
  }
};

absl::Status no_stacks_error(const SkippedLines& skipped) {
  if (skipped.comments + skipped.others == 0)
    return absl::InvalidArgumentError("the input is empty");
  return absl::InvalidArgumentError(
      "no stacks found, where lines such as 'main;work 12' were expected: " + skipped.describe());
}

// Some exports have lines that end in a number, and would pass for stacks.
bool is_another_format(std::string_view start) {
  return start.starts_with("{\"") || start.starts_with("<!") || start.starts_with("<?xml") ||
         start.starts_with("# callgrind format") || start.starts_with("digraph ");
}

}  // namespace

absl::StatusOr<Profile> read_folded(ByteStream& stream, std::optional<Weight> weight,
                                    std::vector<std::string>& warnings) {
  LineReader lines(stream);
  if (lines.looks_binary()) {
    return absl::InvalidArgumentError(
        "this is a binary file, and neither a .plcap capture nor folded stacks");
  }
  if (is_another_format(lines.start())) {
    return absl::InvalidArgumentError(
        "this format can only be written; inputs are .plcap captures and folded stacks");
  }
  FoldedStacks stacks;
  SkippedLines skipped;
  // "line 12 30" has two counts only if every line does, so such lines wait for the verdict.
  std::vector<std::pair<std::string, Billionths>> undecided;
  bool one_count = false;
  std::size_t number = 0;
  while (const std::optional<std::string_view> raw = lines.next()) {
    ++number;
    if (raw->size() > LineReader::kLongestLine) {
      return absl::OutOfRangeError(absl::StrCat("line ", number, " is longer than the limit of ",
                                                LineReader::kLongestLine >> 20, " MiB"));
    }
    const std::string_view text = trimmed(*raw);
    if (text.empty()) continue;
    if (text.starts_with('#') || text.starts_with("//")) {
      ++skipped.comments;
    } else if (const std::optional<CountedStack> line = split_count(text); !line) {
      if (skipped.others++ == 0) skipped.first_other = number;
    } else if (!one_count && split_count(line->stack)) {
      undecided.emplace_back(line->stack, line->count);
    } else {
      for (const auto& [stack, count] : std::exchange(undecided, {})) stacks.add({stack, count});
      one_count = true;
      stacks.add(*line);
    }
  }
  if (!one_count && undecided.empty()) {
    return stream.fault().empty() ? no_stacks_error(skipped) : absl::DataLossError(stream.fault());
  }
  for (const auto& [stack, count] : undecided) stacks.add({split_count(stack)->stack, count});
  if (!one_count) warnings.emplace_back("each line has two counts, as in a diff: using the second");
  if (const std::size_t all = skipped.comments + skipped.others; all > 0) {
    warnings.push_back(skipped.describe() +
                       formatted(", which is %.1f%% of the lines",
                                 100 * static_cast<double>(all) / static_cast<double>(number)));
  }
  if (!stream.fault().empty()) warnings.push_back("reading stopped early: " + stream.fault());
  return std::move(stacks).finish(weight);
}

}  // namespace perilune::profiler
