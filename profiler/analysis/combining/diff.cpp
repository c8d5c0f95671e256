#include "profiler/analysis/combining/diff.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/combining/merge.h"
#include "profiler/analysis/combining/profile_sum.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/keyed_rows.h"
#include "profiler/analysis/source_text.h"
#include "profiler/analysis/tree_builder.h"
#include "profiler/core/hash_table.h"

namespace perilune::profiler {
namespace {

enum class SourceMatch : std::uint8_t { Same, FileName, Any };

// Past this many pairs of namesakes, they are matched in order without looking closer.
constexpr std::size_t kLargestAlignment = 4'000'000;

// Chooses, in order, one of `longer` for each of `shorter`, at the least total `cost(i, j)`.
template <typename Cost>
std::vector<std::size_t> cheapest_pairing(std::size_t shorter, std::size_t longer, Cost cost) {
  // best[i][skipped]: the least cost of the first i, having passed over that many of `longer`.
  const std::size_t spare = shorter * (longer - shorter) > kLargestAlignment ? 0 : longer - shorter;
  std::vector<std::vector<std::int64_t>> best(shorter + 1, std::vector<std::int64_t>(spare + 1));
  for (std::size_t i = 1; i <= shorter; ++i) {
    for (std::size_t skipped = 0; skipped <= spare; ++skipped) {
      best[i][skipped] = best[i - 1][skipped] + cost(i - 1, i - 1 + skipped);
      if (skipped > 0) best[i][skipped] = std::min(best[i][skipped], best[i][skipped - 1]);
    }
  }
  std::vector<std::size_t> chosen(shorter);
  for (std::size_t i = shorter, skipped = spare; i > 0; --i) {
    while (skipped > 0 && best[i][skipped] == best[i][skipped - 1]) --skipped;
    chosen[i - 1] = i - 1 + skipped;
  }
  return chosen;
}

class FunctionMatcher {
 public:
  FunctionMatcher(const Profile& base, const Profile& current)
      : base_(base),
        current_(current),
        matches_(base.functions.size()),
        taken_(current.functions.size()) {}

  // For each function of the base, its id in the current profile, or None.
  std::vector<FunctionId> run() && {
    for (std::size_t i = 0; i < index_of(FunctionId::FirstDefined); ++i)
      matches_[i] = static_cast<FunctionId>(i);
    for (const SourceMatch rule : {SourceMatch::Same, SourceMatch::FileName, SourceMatch::Any}) {
      std::map<std::string, Namesakes> groups;
      collect(rule, &Namesakes::base, groups);
      collect(rule, &Namesakes::current, groups);
      // Functions with unique names show how far the lines around them have moved.
      for (auto& [key, group] : groups) {
        if (group.base.size() == 1 && group.current.size() == 1)
          pair_up(group.base[0], group.current[0]);
      }
      for (auto& [key, group] : groups) {
        if (group.base.size() * group.current.size() > 1) align(group);
      }
    }
    return std::move(matches_);
  }

 private:
  struct Namesakes {
    std::vector<FunctionId> base;
    std::vector<FunctionId> current;
  };

  void collect(SourceMatch rule, std::vector<FunctionId> Namesakes::* side,
               std::map<std::string, Namesakes>& groups) {
    const bool is_base = side == &Namesakes::base;
    HashSet<std::string_view> other_sources;
    for (const Function& function : (is_base ? current_ : base_).functions)
      other_sources.insert(function.source);
    const std::vector<Function>& functions = (is_base ? base_ : current_).functions;
    for (std::size_t i = index_of(FunctionId::FirstDefined); i < functions.size(); ++i) {
      const Function& function = functions[i];
      if (is_base ? matches_[i] != FunctionId::None : taken_[i]) continue;
      if (rule != SourceMatch::Same && other_sources.contains(function.source)) continue;
      std::string source = rule == SourceMatch::Any ? "" : function.source;
      if (rule == SourceMatch::FileName) source.erase(0, source.rfind('/') + 1);
      const std::string key =
          absl::StrCat(index_of(function.kind), ":", source.size(), ":", source, function.name);
      (groups[key].*side).push_back(static_cast<FunctionId>(i));
    }
  }

  void pair_up(FunctionId old_id, FunctionId new_id) {
    matches_[index_of(old_id)] = new_id;
    taken_[index_of(new_id)] = true;
    const Function& before = base_.function(old_id);
    shifts_[{before.source, before.line}] =
        std::int64_t{current_.function(new_id).line} - before.line;
  }

  // How unlike a moved copy of `before` the function `after` is.
  [[nodiscard]] std::int64_t distance(const Function& before, const Function& after) const {
    std::int64_t shift = 0;
    auto above = shifts_.upper_bound({before.source, before.line});
    if (above != shifts_.begin() && (--above)->first.first == before.source) shift = above->second;
    const auto length = [](const Function& function) {
      return function.last_line == 0 ? 0 : std::int64_t{function.last_line} - function.line;
    };
    constexpr std::int64_t kLengthWeight = 10;
    return std::abs(before.line + shift - after.line) +
           (kLengthWeight * std::abs(length(before) - length(after)));
  }

  void align(Namesakes& group) {
    const auto sort_by_position = [](const Profile& profile, std::vector<FunctionId>& ids) {
      std::ranges::sort(ids, {}, [&](FunctionId id) {
        const Function& function = profile.function(id);
        return std::tie(function.source, function.line, function.last_line, function.ordinal);
      });
    };
    sort_by_position(base_, group.base);
    sort_by_position(current_, group.current);
    const bool grew = group.base.size() <= group.current.size();
    const auto pair_at = [&](std::size_t of_shorter, std::size_t of_longer) {
      return std::pair(group.base[grew ? of_shorter : of_longer],
                       group.current[grew ? of_longer : of_shorter]);
    };
    const std::vector<std::size_t> chosen = cheapest_pairing(
        std::min(group.base.size(), group.current.size()),
        std::max(group.base.size(), group.current.size()), [&](std::size_t i, std::size_t j) {
          return distance(base_.function(pair_at(i, j).first),
                          current_.function(pair_at(i, j).second));
        });
    for (std::size_t i = 0; i < chosen.size(); ++i)
      pair_up(pair_at(i, chosen[i]).first, pair_at(i, chosen[i]).second);
  }

  const Profile& base_;
  const Profile& current_;
  std::vector<FunctionId> matches_;
  std::vector<bool> taken_;
  std::map<std::pair<std::string_view, std::uint32_t>, std::int64_t> shifts_;
};

// An edit moves lines too. One goes to the nearest with the same text in its function, or else
// keeps its distance from the function's start.
class LineMatcher {
 public:
  LineMatcher(const Profile& base, const Profile& current, const std::vector<FunctionId>& ids)
      : base_(base), current_(current), ids_(ids), before_(base), after_(current) {}

  SourceLine match(SourceLine where) {
    if (where.function < FunctionId::FirstDefined) return where;
    const Function& old = base_.function(where.function);
    const FunctionId id = ids_[index_of(where.function)];
    const Function& now = current_.function(id);
    const std::int64_t guess =
        std::max<std::int64_t>(std::int64_t{where.line} - old.line + now.line, 0);
    const std::string_view text = before_.line(where);
    for (std::int64_t step = 0; !text.empty() && step <= 2 * kFarthestMove; ++step) {
      const std::int64_t line = guess + (step % 2 == 0 ? step / 2 : -(step + 1) / 2);
      if (line < now.line || (now.last_line != 0 && line > now.last_line)) continue;
      const SourceLine candidate{id, static_cast<std::uint32_t>(line)};
      if (after_.line(candidate) == text) return candidate;
    }
    return {id, static_cast<std::uint32_t>(guess)};
  }

 private:
  static constexpr std::int64_t kFarthestMove = 500;

  const Profile& base_;
  const Profile& current_;
  const std::vector<FunctionId>& ids_;
  SourceLines before_, after_;
};

void align_trees(const std::vector<FunctionId>& ids, Profile& base, Profile& current) {
  TreeBuilder builder;
  std::vector<NodeId> current_nodes(current.tree.nodes.size());
  for (std::size_t i = 0; i < current_nodes.size(); ++i) {
    const TreeNode& node = current.tree.nodes[i];
    if (i > 0)
      current_nodes[i] = builder.child(current_nodes[index_of(node.parent)], node.function);
    builder.self(current_nodes[i]) += node.self;
  }
  std::vector<NodeId> base_nodes(base.tree.nodes.size());
  for (std::size_t i = 1; i < base_nodes.size(); ++i) {
    const TreeNode& node = base.tree.nodes[i];
    base_nodes[i] = builder.child(base_nodes[index_of(node.parent)], ids[index_of(node.function)]);
  }
  FlameTree base_tree = builder.tree();
  for (TreeNode& node : base_tree.nodes) node.self = {};
  for (std::size_t i = 0; i < base_nodes.size(); ++i) {
    base_tree.nodes[index_of(base_nodes[i])].self += base.tree.nodes[i].self;
  }
  replace_tree(base, {std::move(base_tree), std::move(base_nodes)});
  replace_tree(current, {std::move(builder).finish(), std::move(current_nodes)});
}

}  // namespace

std::vector<LineChange> line_changes(const Profile& base, const Profile& current, Weight weight) {
  std::vector<LineChange> changes;
  KeyedRows<std::pair<std::string_view, std::uint32_t>> keys;
  for (const Profile* side : {&current, &base}) {
    for (const LineRow& row : line_rows(*side, weight)) {
      const std::string_view file = source_key(current.function(row.where.function));
      LineChange& change = keys.row(changes, {file, row.where.line}, {row.where});
      (side == &base ? change.before : change.after) += row.self[weight];
    }
  }
  std::erase_if(changes, [](const LineChange& change) { return change.before == change.after; });
  keep_first_by(changes, SIZE_MAX,
                [](const LineChange& change) { return change.before - change.after; });
  return changes;
}

std::int64_t compared_total(const Profile& profile, Weight weight) {
  const bool untimed = weight == Weight::Time && !profile.figures.has(Figure::Time);
  return untimed ? profile.wall_time_ns : total_weight(profile, weight);
}

absl::Status align_for_diff(Profile& base, Profile& current) {
  absl::Status status = check_same_units(base, current);
  if (status.ok() && base.count_scale != 0 && current.count_scale != 0) {
    const std::int64_t finest = std::max(base.count_scale, current.count_scale);
    status.Update(rescale_counts(base, finest));
    status.Update(rescale_counts(current, finest));
  }
  if (!status.ok()) return status;

  std::vector<FunctionId> ids = FunctionMatcher(base, current).run();
  for (std::size_t i = index_of(FunctionId::FirstDefined); i < ids.size(); ++i) {
    if (ids[i] != FunctionId::None) continue;
    ids[i] = static_cast<FunctionId>(current.functions.size());
    current.functions.push_back(base.functions[i]);
  }
  LineMatcher lines(base, current, ids);
  for (LineRecord& line : base.lines) line.where = lines.match(line.where);
  for (AllocationSite& site : base.sites) {
    site.function = ids[index_of(site.function)];
    site.where = lines.match(site.where);
  }
  base.functions = current.functions;
  base.events.clear();
  base.edges.clear();
  base.branches.clear();
  base.frames.kept.clear();
  for (CallRecord& record : base.records) record.function = ids[index_of(record.function)];
  align_trees(ids, base, current);
  return absl::OkStatus();
}

}  // namespace perilune::profiler
