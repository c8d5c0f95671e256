#include "profiler/metrics/frame_log.h"

#include <algorithm>
#include <utility>

#include <functional>
#include "profiler/analysis/frames.h"

namespace perilune::profiler {
namespace {

std::size_t bytes_of(const Frame& frame) {
  return sizeof(Frame) + (frame.tree.nodes.capacity() * sizeof(TreeNode)) +
         ((frame.metrics.capacity() + frame.system.capacity()) * sizeof(MetricValue));
}

}  // namespace

void FrameLog::add(Frame frame, bool is_counted) {
  if (is_counted) {
    add_duration(figures_, frame);
    last_counted_ = frame.index;
  }
  newest_.push_back(std::move(frame));
  bytes_ += bytes_of(newest_.back());
  ++untaken_;
  while (bytes_ > kMostBytes && newest_.size() > 1) evict_oldest();
}

void FrameLog::evict_oldest() {
  const auto is_slow = [this](const Frame& frame) {
    return std::ranges::find(figures_.slowest, frame.index, &SlowFrame::index) !=
           figures_.slowest.end();
  };
  const std::size_t bytes = bytes_of(newest_.front());
  if (is_slow(newest_.front())) {
    std::erase_if(figures_.kept, std::not_fn(is_slow));
    figures_.kept.push_back(std::move(newest_.front()));
  }
  bytes_ -= bytes;
  newest_.pop_front();
}

const Frame* FrameLog::newest_counted() const {
  const auto found =
      std::ranges::find(newest_.rbegin(), newest_.rend(), last_counted_, &Frame::index);
  return found != newest_.rend() ? &*found : nullptr;
}

FrameFigures FrameLog::figures() const {
  FrameFigures figures = figures_;
  figures.kept.insert(figures.kept.end(), newest_.begin(), newest_.end());
  return figures;
}

std::uint64_t FrameLog::take_new(std::vector<Frame>& frames) {
  const std::uint64_t present = std::min<std::uint64_t>(untaken_, newest_.size());
  frames.insert(frames.end(), newest_.end() - static_cast<std::ptrdiff_t>(present), newest_.end());
  return std::exchange(untaken_, 0) - present;
}

}  // namespace perilune::profiler
