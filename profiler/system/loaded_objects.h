// Finds the program or library that holds an address, and the file that it was loaded from.
//
// `dladdr` and `dl_iterate_phdr` take the loader's lock. Nothing here takes a lock, allocates or
// uses a descriptor, so all but ObjectFinder's constructor is safe in a signal handler.
#pragma once

#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <optional>

#include "profiler/core/ids.h"
#include "profiler/system/processes/memory_reader.h"

namespace perilune::profiler {

// Tells a file's contents from all others. A build id would not: the linker leaves the symbols out
// of it, so two libraries that differ only in their functions' names have the same one.
struct FileVersion {
  static FileVersion of(const struct stat& status);

  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  Nanoseconds changed = 0;

  friend auto operator<=>(const FileVersion&, const FileVersion&) = default;
};

struct LoadedObject {
  [[nodiscard]] bool holds(std::uintptr_t address) const {
    return address >= start && address < end;
  }

  std::uintptr_t start = 0;  // Of its ELF header.
  std::uintptr_t end = 0;
  std::uintptr_t bias = 0;          // What the loader added to the addresses in the file.
  std::uintptr_t unwind_index = 0;  // Of its `.eh_frame_hdr`, or 0.
  // None if the file has been deleted or replaced, or may yet change unnoticed. The kernel's own
  // library has no file, and an empty version.
  std::optional<FileVersion> version;
  std::array<char, 1024> path{};  // Ends with a zero. Only of use with a version.
};

class ObjectFinder {
 public:
  enum class Method : std::uint8_t {
    Fastest,
    LoadersList,  // All that there is before glibc 2.35. It misses what `dlmopen` has loaded.
  };

  explicit ObjectFinder(Method method = Method::Fastest);

  // False if no object holds `address`, as for code that the program generated.
  bool find(std::uintptr_t address, MemoryReader& memory, LoadedObject& object) const;

 private:
  std::uintptr_t header_before(std::uintptr_t address, MemoryReader& memory) const;

  void* dl_find_object_;
  std::uintptr_t program_header_;
  std::uintptr_t kernel_library_;
  std::uintptr_t page_size_;
};

}  // namespace perilune::profiler
