#include <algorithm>
#include <cmath>

#include "profiler/analysis/tree_builder.h"
#include "profiler/core/formatted.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"
#include "profiler/web/page.h"

namespace perilune::profiler {
namespace {

// In pixels.
constexpr int kPictureWidth = 1200;
constexpr int kPictureMargin = 12;
constexpr int kHeadingHeight = 52;
constexpr int kRowHeight = 18;
constexpr double kCharacterWidth = 6.7;
constexpr double kNarrowestFrame = 0.1;

struct FrameBox {
  NodeId node;
  std::size_t depth;
  std::int64_t start;
};

// Warm for script, with a shade of its own for each name; the other kinds as on the page.
std::string fill_for(const Profile& profile, FunctionId id) {
  if (id == FunctionId::GarbageCollector) return "#cfb3e8";
  const Function& function = profile.function(id);
  unsigned hash = 0;
  for (const char byte : function.name) hash = (hash * 31) + static_cast<unsigned char>(byte);
  switch (function.kind) {
    case FunctionKind::Synthetic: return "#cdd2da";
    case FunctionKind::Builtin: return "#9fc8ee";
    case FunctionKind::Native: return "#9ed9d0";
    case FunctionKind::Zone: return "#b4dfa0";
    default: return formatted("#%02x%02x%02x", 248, 160 + (hash % 64), 105 + (hash / 64 % 32));
  }
}

// Red for growth and blue for shrinkage, at full strength for a doubling or a halving.
std::string fill_for_change(std::int64_t before, std::int64_t after) {
  const double strength =
      std::sqrt(std::min(1.0, 2 * share_of(std::abs(after - before), std::max(before, after))));
  const auto towards = [strength](int target) {
    return static_cast<int>(std::lround(228 + ((target - 228) * strength)));
  };
  return after > before ? formatted("#%02x%02x%02x", towards(245), towards(120), towards(110))
                        : formatted("#%02x%02x%02x", towards(105), towards(165), towards(240));
}

class FlamePicture {
 public:
  FlamePicture(const Profile& profile, const ReportOptions& options)
      : profile_(profile),
        measure_(Measure::of(profile, options.weight)),
        exported_(exported_tree(profile, options, {&options.weight, 1})),
        totals_(exported_.tree.totals(options.weight)),
        widths_(totals_),
        labels_(printable_labels(profile)) {
    if (!exported_.base) return;
    // A frame is as wide as it was and is together, so that code which has gone still shows.
    base_totals_ = exported_.base->totals(options.weight);
    for (std::size_t i = 0; i < widths_.size(); ++i) widths_[i] += base_totals_[i];
  }

  void write(Sink& sink) const {
    const std::vector<FrameBox> boxes = lay_out();
    std::size_t rows = 1;
    for (const FrameBox& box : boxes) rows = std::max(rows, box.depth + 1);
    const std::size_t height = kHeadingHeight + (rows * kRowHeight) + kPictureMargin;
    sink.write(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
        "width=\"",
        kPictureWidth, "\" height=\"", height, "\" viewBox=\"0 0 ", kPictureWidth, ' ', height,
        "\" font-family=\"ui-monospace, Menlo, Consolas, monospace\" font-size=\"11\" "
        "fill=\"#1c2129\">\n",
        "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    sink.write("<text x=\"", kPictureMargin, "\" y=\"22\" font-size=\"15\" font-weight=\"bold\">",
               markup_text(printable(profile_title(profile_))), "</text>\n");
    sink.write("<text x=\"", kPictureMargin, "\" y=\"40\" fill=\"#5b6573\">", measure_.title, ": ",
               describe(NodeId::Root), "; ", profile_method(profile_),
               exported_.base ? "; red grew, blue shrank" : "", "</text>\n");
    sink.write(R"(<g text-anchor="end" fill="#5b6573" cursor="pointer">)",
               R"(<text id="reset" x="1050" y="22" visibility="hidden">Reset zoom</text>)",
               R"(<text id="search" x="1188" y="22">Search (Ctrl-F)</text>)",
               R"(<text id="matched" x="1188" y="40"/></g>)", "\n",
               R"(<g id="frames" cursor="pointer">)");
    for (const FrameBox& box : boxes) write_box(box, sink);
    sink.write("</g>\n<script><![CDATA[\n", picture_script(), "]]></script>\n</svg>\n");
  }

 private:
  [[nodiscard]] double pixels(std::int64_t amount) const {
    return share_of(amount, widths_[0]) * (kPictureWidth - (2 * kPictureMargin));
  }

  [[nodiscard]] std::vector<FrameBox> lay_out() const {
    std::vector<FrameBox> boxes;
    std::vector<std::int64_t> next_start = {0};  // By depth.
    ChildLists children(exported_.tree);
    const auto enter = [&](NodeId node, std::size_t depth) {
      if (pixels(widths_[index_of(node)]) < kNarrowestFrame) return false;
      boxes.push_back({node, depth, next_start[depth]});
      next_start.resize(depth + 1);
      next_start.push_back(next_start[depth]);
      next_start[depth] += widths_[index_of(node)];
      std::ranges::sort(children[node], {},
                        [&](NodeId child) { return std::pair(-widths_[index_of(child)], child); });
      return true;
    };
    children.walk(enter, [](NodeId) {});
    return boxes;
  }

  [[nodiscard]] std::string describe(NodeId node) const {
    const std::int64_t total = totals_[index_of(node)];
    if (!exported_.base)
      return measure_.format(total) +
             (node == NodeId::Root ? "" : ", " + format_percent(total, totals_[0]));
    const std::int64_t before = base_totals_[index_of(node)];
    return measure_.format(before) + " → " + measure_.format(total) + ", " +
           format_growth(before, total);
  }

  void write_box(const FrameBox& box, Sink& sink) const {
    // The root is at the top, where a viewer starts, however deep the stacks are.
    const std::size_t top = kHeadingHeight + (box.depth * kRowHeight);
    const std::size_t node = index_of(box.node);
    const FunctionId function = exported_.tree[box.node].function;
    const std::string& label = labels_[index_of(function)];
    const double left = kPictureMargin + pixels(box.start);
    const double width = pixels(widths_[node]);
    sink.write(formatted(R"(<g data-from="%.7f" data-share="%.7f"><title>)",
                         share_of(box.start, widths_[0]), share_of(widths_[node], widths_[0])),
               markup_text(label), " (", describe(box.node), ")</title>",
               formatted(R"(<rect x="%.2f" y="%d" width="%.2f" height="%d" rx="2" fill="%s"/>)",
                         left, top, width > 2 ? width - 0.6 : width, kRowHeight - 1,
                         exported_.base ? fill_for_change(base_totals_[node], totals_[node])
                                        : fill_for(profile_, function)));
    if (const double columns = (width - 8) / kCharacterWidth; columns >= 3) {
      sink.write(formatted(R"(<text x="%.2f" y="%d">)", left + 4, top + 12),
                 markup_text(ellipsized(label, static_cast<std::size_t>(columns))), "</text>");
    }
    sink.write("</g>\n");
  }

  const Profile& profile_;
  Measure measure_;
  ExportedTree exported_;
  std::vector<std::int64_t> totals_;
  std::vector<std::int64_t> widths_;
  std::vector<std::string> labels_;
  std::vector<std::int64_t> base_totals_;
};

}  // namespace

void write_svg(const Profile& profile, const ReportOptions& options, Sink& sink) {
  FlamePicture(profile, options).write(sink);
}

}  // namespace perilune::profiler
