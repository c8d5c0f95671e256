#include <algorithm>

#include "profiler/analysis/tree_builder.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"

namespace perilune::profiler {
namespace {

// The format has no escapes, so whatever a reader would take for syntax is replaced.
void make_foldable(std::string& label) {
  std::ranges::replace(label, ';', ':');
  if (label.front() == ' ') label.front() = '_';
  if (label.back() == ' ') label.back() = '_';
  if (label.starts_with('#') || label.starts_with("//")) label.insert(0, 1, '_');
  // "line 12" with its count would be read as a line with two counts.
  const std::size_t last_word = label.find_last_not_of("0123456789.");
  if (last_word != std::string::npos && label[last_word] == ' ') label[last_word] = '_';
}

}  // namespace

void write_folded(const Profile& profile, const ReportOptions& options, Sink& sink) {
  const Weight weight = options.weight;
  ExportedTree exported = exported_tree(profile, options, {&weight, 1});
  FlameTree& tree = exported.tree;
  const std::int64_t divisor = whole_count_divisor(profile);
  divide_counts(tree, divisor);
  if (exported.base) divide_counts(*exported.base, divisor);
  std::vector<std::string> labels = printable_labels(profile);
  std::ranges::for_each(labels, make_foldable);
  const auto label_of = [&](NodeId node) -> const std::string& {
    return labels[index_of(tree[node].function)];
  };

  const auto write_line = [&](std::string_view stack, NodeId node) {
    const std::int64_t before = exported.base ? (*exported.base)[node].self[weight] : 0;
    if (tree[node].self[weight] == 0 && before == 0) return;
    sink.write(stack, ' ');
    if (exported.base) sink.write(before, ' ');
    sink.write(tree[node].self[weight], '\n');
  };
  std::string stack;
  ChildLists children(tree);
  children.walk(
      [&](NodeId node, std::size_t depth) {
        std::ranges::sort(children[node], {}, label_of);
        if (depth > 1) stack += ';';
        if (depth > 0) stack += label_of(node);
        // The root is left out of stacks, but its own weight must not be lost.
        write_line(depth == 0 ? std::string_view("(no stack)") : stack, node);
        return true;
      },
      [&](NodeId node) {
        stack.resize(stack.size() - std::min(stack.size(), label_of(node).size() + 1));
      });
}

}  // namespace perilune::profiler
