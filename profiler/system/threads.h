// The profiler's own threads, and what it asks about the program's.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace perilune::profiler {

// Starts a thread that takes none of the process's signals, and never keeps the process alive.
// False if the system has none to give.
[[nodiscard]] bool start_thread(const char* name, std::function<void()> body) noexcept;

// A C++ runtime that was loaded late allocates at each thread's first exception, and ends the
// process if it can't. So a thread that may meet `bad_alloc` calls this while there is memory.
void prepare_to_throw();

std::int64_t process_id();
std::string name_of_this_thread();
// How often the calling thread has waited for something. Being put aside doesn't count.
std::optional<long> waits_of_this_thread();

// One object for each process, made at its first use and never destroyed, as threads may go on
// using it while the process exits.
//
// A forked child has none of its parent's threads, and its copy of the parent's object may be in
// the middle of a change. So the child leaves that copy alone and makes a fresh one, and `fork`
// needs none of the object's locks. A handle that was made before the fork must check `is_current`.
template <typename Object>
class PerProcess {
 public:
  static Object& get() {
    for (Object* known = instance.load();;) {
      if (known != nullptr && known->is_current()) return *known;
      auto fresh = std::make_unique<Object>();
      fresh->inherited_ = known;
      if (instance.compare_exchange_strong(known, fresh.get())) return *fresh.release();
    }
  }
  [[nodiscard]] bool is_current() const { return process_ == process_id(); }

 private:
  static inline constinit std::atomic<Object*> instance = nullptr;

  std::int64_t process_ = process_id();
  const Object* inherited_ = nullptr;  // Keeps leak checkers from reporting it.
};

}  // namespace perilune::profiler
