#include "profiler/analysis/source_text.h"
#include "profiler/analysis/tree_builder.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"
#include "profiler/export/json_writer.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

// Writes the frames that the tree uses, and returns the index of each function among them.
std::vector<std::string> write_shared_frames(const Profile& profile, const FlameTree& tree,
                                             JsonWriter& json) {
  const std::vector<std::string> labels = printable_labels(profile);
  std::vector<std::string> indices(labels.size());
  std::size_t count = 0;
  json.key("shared").begin_object().key("frames").begin_array();
  for (const TreeNode& node : tree.nodes) {
    std::string& index = indices[index_of(node.function)];
    if (!index.empty() || (node.function == FunctionId::Root && node.self == Weights{})) continue;
    index = std::to_string(count++);
    json.begin_object().field("name", labels[index_of(node.function)]);
    if (const Function& function = profile.function(node.function);
        function.kind == FunctionKind::Script) {
      json.field("file", printable(source_key(function))).field("line", function.line);
    }
    json.end_object();
  }
  json.end_array().end_object();
  return indices;
}

void write_sampled_profile(const FlameTree& tree, const std::vector<std::string>& indices,
                           Weight weight, const Measure& measure, JsonWriter& json) {
  const auto write_amount = [&](std::int64_t amount) {
    measure.scale == 1 ? json.value(amount) : json.value(share_of(amount, measure.scale));
  };
  json.begin_object().field("type", "sampled").field("name", measure.title);
  json.field("unit", measure.unit == Measure::Unit::Count ? "none" : measure.unit_name());
  json.field("startValue", 0).key("endValue");
  write_amount(tree.totals(weight)[0]);

  // In depth-first order, speedscope's "Time Order" view is a flame graph too.
  std::vector<std::int64_t> amounts;
  std::string stack;
  const auto index_at = [&](NodeId node) -> const std::string& {
    return indices[index_of(tree[node].function)];
  };
  json.key("samples").begin_array();
  ChildLists(tree).walk(
      [&](NodeId node, std::size_t depth) {
        if (depth > 0) stack.append(depth > 1 ? "," : "").append(index_at(node));
        if (tree[node].self[weight] == 0) return true;
        json.begin_array().raw(depth > 0 ? stack : index_at(node)).end_array();
        amounts.push_back(tree[node].self[weight]);
        return true;
      },
      [&](NodeId node) {
        stack.resize(stack.size() - std::min(stack.size(), index_at(node).size() + 1));
      });
  json.end_array().key("weights").begin_array();
  for (const std::int64_t amount : amounts) write_amount(amount);
  json.end_array().end_object();
}

}  // namespace

void write_speedscope(const Profile& profile, const ReportOptions& options, Sink& sink) {
  const std::vector<Weight> weights = exported_weights(profile, options.weight);
  const FlameTree tree = exported_tree(profile, options, weights).tree;
  JsonWriter json(sink);
  json.begin_object().field("$schema", "https://www.speedscope.app/file-format-schema.json");
  json.field("name", printable(profile_title(profile))).field("exporter", "perilune");
  json.field("activeProfileIndex", 0);
  const std::vector<std::string> indices = write_shared_frames(profile, tree, json);
  json.key("profiles").begin_array();
  for (const Weight weight : weights)
    write_sampled_profile(tree, indices, weight, Measure::of(profile, weight), json);
  json.end_array().end_object();
  sink.write('\n');
}

}  // namespace perilune::profiler
