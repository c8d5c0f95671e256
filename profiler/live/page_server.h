// A read-only HTTP server for a fixed list of paths. No path ever names a file.
//
// It checks the Host header, since a web page could otherwise point a name of its own at this
// address and read the profile, source text included.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace perilune::profiler {

struct ServerAddress {
  std::string host = "127.0.0.1";
  int port = 0;                            // 0 takes any that is free.
  std::vector<std::string> other_names{};  // That it also answers to.

  // "8080", "0.0.0.0:8080" or "[::1]:8080".
  static std::optional<ServerAddress> parse(const std::string& text);
  // Whether a request with this Host header is meant for this server.
  [[nodiscard]] bool answers_to(const std::string& host_header) const;
};

struct Reply {
  std::string body;
  std::string type = "text/plain; charset=utf-8";
  int status = 200;
};

using Query = std::map<std::string, std::string>;
// Handlers run on several threads at once.
using Routes = std::map<std::string, std::function<Reply(const Query&)>>;

// Calls `on_ready` with the page's URL, and then serves until the process ends.
absl::Status serve(const ServerAddress& address, const Routes& routes,
                   const std::function<void(const std::string&)>& on_ready);

}  // namespace perilune::profiler
