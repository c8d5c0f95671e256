#include "profiler/metrics/metrics.h"

#include "profiler/metrics/frame_keeper.h"

namespace perilune::profiler {

Metrics::Metrics(Profiler& profiler)
    : keeper_(std::make_unique<FrameKeeper>(Engine::of(profiler))) {}

Metrics::~Metrics() = default;

void Metrics::set(std::string_view name, double value) noexcept { keeper_->set(name, value); }

void Metrics::set_unit(std::string_view name, std::string_view unit) noexcept {
  keeper_->set_unit(name, unit);
}

void Metrics::mark_frame() noexcept { keeper_->mark_frame(); }

FrameSummary Metrics::last_frame() { return keeper_->last_frame(); }

void Metrics::cut_slice() noexcept { keeper_->cut_slice(); }

void Metrics::close_last_frame() noexcept { keeper_->close_last_frame(); }

NewFrames Metrics::take_new_frames() { return keeper_->take_new_frames(); }

}  // namespace perilune::profiler
