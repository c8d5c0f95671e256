// Four threads, each with a Lua state that runs 50 busy coroutines, in one recording. One coroutine
// once keeps its worker for far too long, and the recording shows where.
//
//   build/bin/example-workers recording
//   perilune-report recording --view workers
#include <perilune/perilune.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <lua.hpp>
#include <string>
#include <thread>

namespace {

constexpr int kWorkers = 4;

constexpr const char* kEventLoop = R"(
local profiler = require "perilune.profiler"
local worker_number = ...

local function checksum(rounds)
  local sum = 0
  for i = 1, rounds do sum = (sum * 31 + i) % 1000003 end
  return sum
end

local function rebuild_index()
  for _ = 1, 600 do checksum(50000) end
end

local function serve(request)
  for turn = 1, 10 do
    checksum(5000)
    if worker_number == 1 and request == 7 and turn == 5 then rebuild_index() end
    coroutine.yield()
  end
end

local ready = {}
for request = 1, 50 do
  ready[request] = coroutine.create(function() serve(request) end)
  profiler.task_name(ready[request], "request")
end
while #ready > 0 do
  local waiting = {}
  for _, task in ipairs(ready) do
    assert(coroutine.resume(task))
    if coroutine.status(task) ~= "dead" then waiting[#waiting + 1] = task end
  end
  ready = waiting
  profiler.metric("ready", #ready)
  profiler.frame_mark()
end
)";

struct Worker {
  lua_State* state = nullptr;
  std::atomic<bool> is_recording = false;
  std::atomic<bool> is_done = false;
  std::string failure;
};

// Returns why it failed, or null.
const char* run(Worker& worker, int number, const std::string& folder) {
  lua_State* L = worker.state;
  luaL_openlibs(L);
  const std::string flags =
      "--profile-record='" + folder + "' --profile-worker-name=worker-" + std::to_string(number);
  if (const char* failure = perilune_start(L, flags.c_str())) return failure;
  worker.is_recording = true;
  if (luaL_loadbuffer(L, kEventLoop, std::char_traits<char>::length(kEventLoop), "=event loop") ==
      LUA_OK) {
    lua_pushinteger(L, number);
    if (lua_pcall(L, 1, 0, 0) == LUA_OK) return perilune_stop(L);
  }
  return lua_tostring(L, -1);
}

// Any thread may set a worker's metric.
void supervise(std::array<Worker, kWorkers>& workers) {
  for (int busy = kWorkers; busy > 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    busy = 0;
    for (const Worker& worker : workers) busy += worker.is_done ? 0 : 1;
    for (const Worker& worker : workers) {
      if (worker.is_recording) perilune_metric(worker.state, "busy_workers", busy);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string folder = argc > 1 ? argv[1] : "recording";
  std::array<Worker, kWorkers> workers;
  std::array<std::thread, kWorkers> threads;
  for (int i = 0; i < kWorkers; ++i) {
    workers[i].state = luaL_newstate();
    threads[i] = std::thread([&worker = workers[i], &folder, i] {
      if (const char* failure = run(worker, i + 1, folder)) worker.failure = failure;
      worker.is_done = true;
    });
  }
  supervise(workers);

  int status = 0;
  for (int i = 0; i < kWorkers; ++i) {
    threads[i].join();
    lua_close(workers[i].state);
    if (workers[i].failure.empty()) continue;
    std::fprintf(stderr, "worker-%d: %s\n", i + 1, workers[i].failure.c_str());
    status = 1;
  }
  if (status == 0) std::printf("See: perilune-report %s --view workers\n", folder.c_str());
  return status;
}
