// The target's side of perilune-attach: does what the request in its AttachPoint asks.
//
// States answer on their own threads. A background job then passes on what they collect, and ends
// the visit when the tool has gone.
#pragma once

#include <list>
#include <optional>

#include "profiler/recorder/worker_feed.h"
#include "profiler/session/attach_point.h"
#include "profiler/system/files/file_threads.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {

class Session;

class Visit : public PerProcess<Visit> {
 public:
  struct Request {
    std::uint64_t serial;
    AttachPoint::Task task;
  };
  // None unless a tool is waiting.
  static std::optional<Request> current_request();

  // What only a collector knows about a state.
  struct Guest {
    Session& session;
    const void* identity;
    Mode default_mode;
    absl::FunctionRef<std::string()> describe_stacks;
  };
  // At a safe point of a state that has been summoned.
  static void answer(const Guest& guest) noexcept;
  // From any thread, for a state that can't answer by itself.
  void send_stacks(const Request& request, const void* identity, const std::string& text);
  // The session is ending.
  void forget(Session& session) noexcept;

 private:
  struct Watched {
    Session* session;
    std::optional<WorkerFeed> feed;
    bool has_older_figures;  // Its profile was running already.
  };

  void serve(const Request& request, const Guest& guest);
  absl::Status start_profile(const Request& request, const Guest& guest);
  absl::Status send_heap(const Request& request, const Guest& guest);
  void send(const Request& request, VisitMessage::Kind kind, const void* identity,
            std::string_view bytes);

  // These need the lock.
  void take_up(std::uint64_t serial);
  void append(VisitMessage::Kind kind, const void* identity, std::string_view bytes);
  void append_increment(Watched& watched, bool is_last);
  void end();
  Nanoseconds step();

  Mutex mutex_;
  std::uint64_t serial_ = 0;  // 0 between visits.
  std::list<Watched> watched_;
  bool is_finished_ = false;
  std::string waiting_, batch_;
  std::uint64_t last_part_ = 0;
  Nanoseconds next_round_ = 0;
  bool has_job_ = false;
  BackgroundJob job_;
};

}  // namespace perilune::profiler
