// Another process, whose memory is read and written as a debugger would, but without stopping it.
// The kernel's rule for debuggers decides who may.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/system/files/file.h"

namespace perilune::profiler {

class OtherProcess {
 public:
  static absl::StatusOr<OtherProcess> open(int id);

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] std::string command_line() const;
  [[nodiscard]] std::vector<int> children() const;
  // False if someone else has it. It is held until this object, or this process, ends.
  [[nodiscard]] bool try_to_hold() const;

  struct Area {
    std::uintptr_t start, end;
    std::string path;
  };
  // Where the program and its libraries keep their variables.
  [[nodiscard]] std::vector<Area> variable_areas() const;

  // These fail once it has ended or begun another program, even if its id is used again.
  [[nodiscard]] bool read(std::uintptr_t address, void* to, std::size_t size) const;
  [[nodiscard]] bool write(std::uintptr_t address, const void* from, std::size_t size) const;

 private:
  OtherProcess(int id, File memory) : id_(id), memory_(std::move(memory)) {}
  [[nodiscard]] std::string read_own(const std::string& name) const;

  int id_;
  File memory_;
};

}  // namespace perilune::profiler
