#include "profiler/live/page_server.h"

#ifdef PERILUNE_HAS_SERVER

#include <httplib.h>

#include <cerrno>
#include <memory>
#include <system_error>

namespace perilune::profiler {
namespace {

// A scrape holds a thread for its whole length, and a browser one for each connection.
constexpr std::size_t kServerThreads = 24;

Reply reply_to(const httplib::Request& request, const ServerAddress& address,
               const Routes& routes) {
  if (request.get_header_value_count("Host") != 1 ||
      !address.answers_to(request.get_header_value("Host"))) {
    return {.body =
                "The Host header does not name this server. To reach it by a name, add "
                "--allow-host NAME.\n",
            .status = 403};
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return {.body = "This server is read-only.\n", .status = 405};
  }
  const auto route = routes.find(request.path);
  if (route == routes.end()) return {.body = "There is no such page.\n", .status = 404};
  try {
    return route->second(Query(request.params.begin(), request.params.end()));
  } catch (const std::bad_alloc&) {
    return {.body = "Out of memory.\n", .status = 500};
  }
}

void send_reply(Reply reply, httplib::Response& response) {
  response.status = reply.status;
  response.set_header("Cache-Control", "no-store");
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("X-Frame-Options", "DENY");
  if (reply.status == 405) response.set_header("Allow", "GET, HEAD");
  // A plain body would be compressed at Brotli's slowest setting, which takes seconds.
  const auto body = std::make_shared<std::string>(std::move(reply.body));
  response.set_content_provider(
      body->size(), reply.type,
      [body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset < body->size() &&
               sink.write(body->data() + offset, std::min(length, body->size() - offset));
      });
}

}  // namespace

absl::Status serve(const ServerAddress& address, const Routes& routes,
                   const std::function<void(const std::string&)>& on_ready) {
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kServerThreads); };
  // The default would share the port with a server that has it already.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_tcp_nodelay(true);
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    send_reply(reply_to(request, address, routes), response);
    return httplib::Server::HandlerResponse::Handled;
  });

  errno = 0;
  int port = address.port;
  if (port == 0) {
    port = server.bind_to_any_port(address.host);
  } else if (!server.bind_to_port(address.host, port)) {
    port = -1;
  }
  const bool needs_brackets = address.host.find(':') != std::string::npos;
  const std::string host = (needs_brackets ? "[" + address.host + "]" : address.host) + ":";
  if (port >= 0) {
    on_ready("http://" + host + std::to_string(port) + "/");
    server.listen_after_bind();
  }
  const bool is_known = errno == EADDRINUSE || errno == EADDRNOTAVAIL || errno == EACCES;
  return absl::UnavailableError("cannot serve on " + host + std::to_string(address.port) +
                                (is_known ? ": " + std::generic_category().message(errno) : ""));
}

}  // namespace perilune::profiler

#else

absl::Status perilune::profiler::serve(
    const ServerAddress& /*address*/, const Routes& /*routes*/,
    const std::function<void(const std::string&)>& /*on_ready*/) {
  return absl::UnimplementedError(
      "this build has no server, as cpp-httplib was missing; write a page with -o FILE.html");
}

#endif
