#include "profiler/system/processes/other_process.h"

#include <sys/file.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <sstream>
#include <system_error>

namespace perilune::profiler {

absl::StatusOr<OtherProcess> OtherProcess::open(int id) {
  const std::string number = std::to_string(id);
  File memory = File::open("/proc/" + number + "/mem", File::Use::Read);
  if (memory) return OtherProcess(id, std::move(memory));
  if (errno == ENOENT || errno == ESRCH)
    return absl::NotFoundError("there is no process " + number);
  return absl::PermissionDeniedError(
      "you may not debug process " + number + ": " + std::generic_category().message(errno) +
      ". Be its user or root; kernel.yama.ptrace_scope, and a container without SYS_PTRACE, may "
      "also forbid it");
}

std::string OtherProcess::read_own(const std::string& name) const {
  constexpr std::size_t kLongest = std::size_t{64} << 20;
  return read_file("/proc/" + std::to_string(id_) + "/" + name, kLongest).value_or("");
}

std::string OtherProcess::command_line() const {
  std::string line = read_own("cmdline");
  line.erase(line.find_last_not_of('\0') + 1);
  std::ranges::replace(line, '\0', ' ');
  return line;
}

std::vector<int> OtherProcess::children() const {
  std::istringstream list(read_own("task/" + std::to_string(id_) + "/children"));
  std::vector<int> ids;
  for (int id = 0; list >> id;) ids.push_back(id);
  return ids;
}

bool OtherProcess::try_to_hold() const { return flock(memory_.number(), LOCK_EX | LOCK_NB) == 0; }

std::vector<OtherProcess::Area> OtherProcess::variable_areas() const {
  std::istringstream lines(read_own("maps"));
  std::vector<Area> areas;
  for (std::string line; std::getline(lines, line);) {
    Area area{};
    char dash = 0;
    std::string permissions;
    std::istringstream(line) >> std::hex >> area.start >> dash >> area.end >> permissions;
    const std::size_t path = line.find('/');
    if (permissions != "rw-p" || path == std::string::npos) continue;
    area.path = line.substr(path);
    areas.push_back(std::move(area));
  }
  return areas;
}

bool OtherProcess::read(std::uintptr_t address, void* to, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = pread(memory_.number(), static_cast<char*>(to) + done, size - done,
                                static_cast<off_t>(address + done));
    if (count <= 0) return false;
    done += static_cast<std::size_t>(count);
  }
  return true;
}

// The open file stands for the program as it was, and the id only for whatever now has it.
bool OtherProcess::write(std::uintptr_t address, const void* from, std::size_t size) const {
  char present = 0;
  const iovec local{const_cast<void*>(from), size}, remote{reinterpret_cast<void*>(address), size};
  return read(address, &present, 1) &&
         process_vm_writev(id_, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

}  // namespace perilune::profiler
