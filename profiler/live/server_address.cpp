#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "profiler/live/page_server.h"

namespace perilune::profiler {
namespace {

std::string without_brackets(const std::string& host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

// Without its port, its brackets and the dot that ends a full name.
std::string plain_name(const std::string& host) {
  const std::size_t end = host.ends_with(']') ? std::string::npos : host.rfind(':');
  std::string name = absl::AsciiStrToLower(without_brackets(host.substr(0, end)));
  if (name.ends_with('.')) name.pop_back();
  return name;
}

bool is_numeric_address(const std::string& host) {
  in6_addr unused{};
  return inet_pton(AF_INET, host.c_str(), &unused) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &unused) == 1;
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "::1" ||
         (host.starts_with("127.") && is_numeric_address(host));
}

std::string own_host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return absl::AsciiStrToLower(name.data());
}

}  // namespace

std::optional<ServerAddress> ServerAddress::parse(const std::string& text) {
  ServerAddress address;
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos && colon > 0) {
    address.host = absl::AsciiStrToLower(without_brackets(text.substr(0, colon)));
  }
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + (colon + 1), last, address.port);
  if (error != std::errc() || end != last || address.port < 0 || address.port > UINT16_MAX ||
      address.host.empty()) {
    return std::nullopt;
  }
  return address;
}

// Any port is allowed, for tunnels. A numeric address can't be somebody else's name.
bool ServerAddress::answers_to(const std::string& host_header) const {
  const std::string name = plain_name(host_header);
  if (std::ranges::count(other_names, name, plain_name) != 0) return true;
  if (is_loopback(name) || name == host) return true;
  return !is_loopback(host) && (is_numeric_address(name) || name == own_host_name());
}

}  // namespace perilune::profiler
