// Allocations by site and by stack, and which of them are still alive.
//
// What a mode doesn't count is estimated. Bytes are picked at random gaps, and each stands for the
// gap before it. That is unbiased whatever the sizes and their order, and a total is off by about
// one gap. The gaps vary by half their mean, which is enough to fall out of step with any loop.
#pragma once

#include <tuple>

#include "profiler/core/call_counter.h"
#include "profiler/core/hash_table.h"
#include "profiler/engine/current_stack.h"
#include "profiler/engine/store/counter_table.h"
#include "profiler/engine/tracer.h"
#include "profiler/system/random.h"

namespace perilune::profiler {

struct SiteCounter : AllocationCounter {
  // The function, the line's function, the line and the type.
  using Key = std::tuple<FunctionId, FunctionId, std::uint32_t, TypeId>;
  explicit SiteCounter(Key site) : key(std::move(site)) {}

  Key key;
  Relaxed<std::uint64_t> live_count, live_bytes, peak_bytes;
  Relaxed<std::uint32_t> peak;  // As in a node of the tree.
};

class Allocations {
 public:
  static constexpr std::size_t kNever = SIZE_MAX / 2;

  Allocations(Store& store, Tracer& tracer, CurrentStack& stack);

  // For a new profile. The caller holds the lock.
  void clear();
  // No more frees will be told of.
  void forget_blocks();

  SiteCounter& site(FunctionId function, SourceLine where, TypeId type) noexcept;
  // The runtime is about to count from a point that has nothing to do with the picks so far.
  void restart_gap();
  [[nodiscard]] std::size_t gap() const;
  std::size_t allocated(SiteCounter* site, TypeId type, const void* block, std::size_t bytes,
                        std::size_t gap_left) noexcept;
  void freed(const void* block) noexcept;

  // An estimate in two steps: what a block stands for, and the stack that this goes to.
  struct Pick {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
  };
  Pick pick(std::size_t bytes, std::size_t gap_left) noexcept;
  void charge(Pick pick, TypeId type, const void* block) noexcept;
  // If the first block was picked, the second stands for its bytes from now on.
  void hand_over(const void* block, const void* heir) noexcept;

  struct Origin {
    SourceLine where{};
    std::uint64_t picked_bytes = 0;  // What the block stands for, if it is one of a sample.
  };
  // With `live_heap`. It has no line for a block that was not seen.
  [[nodiscard]] Origin origin_of(const void* block) const;

  // The caller holds the lock.
  void copy_to(Profile& profile) const;

 private:
  // What a block added to its site, its node, or both.
  struct Share {
    SiteCounter* site = nullptr;
    CallTree::Node* node = nullptr;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
  };
  using LiveBlocks = HashMap<const void*, Share>;

  void trace(SiteCounter& site, TypeId type, const void* block, std::size_t bytes);
  double pick_bytes(std::size_t bytes);
  [[nodiscard]] bool counts_sites() const {
    return store_.figures[Figure::Allocations] == Accuracy::Exact;
  }
  CallTree::Node& with_frame(CallTree::Node& node);
  void remember(LiveBlocks& blocks, const void* block, const Share& share);
  void add_live(const Share& share, std::int64_t sign);

  Store& store_;
  Tracer& tracer_;
  CurrentStack& stack_;
  CounterTable<SiteCounter> sites_;
  FunctionId host_;
  LiveBlocks counted_blocks_, picked_blocks_;
  std::int64_t live_bytes_ = 0, peak_bytes_ = 0;
  bool is_out_of_room_ = false;
  Thinning events_;

  Random random_{0};
  double mean_gap_ = 0;
  std::size_t gap_ = 0;
  double next_pick_bytes_ = 0;
  double estimated_bytes_ = 0;
};

}  // namespace perilune::profiler
