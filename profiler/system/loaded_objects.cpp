#include "profiler/system/loaded_objects.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <string_view>

#include "profiler/system/clocks.h"

namespace perilune::profiler {
namespace {

// A list that another thread is changing might lead in a circle.
constexpr int kMostLoadedObjects = 10'000;

// Files are stamped by a coarse clock, on some disks in whole seconds. Until that has moved on, a
// second change would leave the stamp as it is.
bool may_change_unnoticed(const FileVersion& version) {
  const Nanoseconds age = read_clock(CLOCK_REALTIME_COARSE) - version.changed;
  const Nanoseconds step = version.changed % kSecond == 0 ? 2 * kSecond : 1;
  return age < step && age > -kSecond;
}

// The kernel knows the file behind a mapping, whatever has since become of its name and of the
// working directory. False if no one mapping has exactly these bounds.
bool find_mapped_file(std::uintptr_t start, std::uintptr_t end, LoadedObject& object) {
  constexpr std::string_view kFolder = "/proc/self/map_files/";
  constexpr std::size_t kMostDigits = 16;
  std::array<char, 64> link{};
  char* next = std::ranges::copy(kFolder, link.data()).out;
  next = std::to_chars(next, next + kMostDigits, start, 16).ptr;
  *next++ = '-';
  std::to_chars(next, next + kMostDigits, end, 16);

  const ssize_t size = readlink(link.data(), object.path.data(), object.path.size());
  if (size <= 0) return false;
  const std::string_view path(object.path.data(), static_cast<std::size_t>(size));
  if (path.size() == object.path.size() || path.ends_with(" (deleted)")) return true;
  object.path[path.size()] = '\0';
  struct stat status{};
  if (stat(object.path.data(), &status) != 0 || !S_ISREG(status.st_mode)) return true;
  const FileVersion version = FileVersion::of(status);
  if (!may_change_unnoticed(version)) object.version = version;
  return true;
}

}  // namespace

FileVersion FileVersion::of(const struct stat& status) {
  return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
          nanoseconds_of(status.st_ctim)};
}

ObjectFinder::ObjectFinder(Method method)
    : dl_find_object_(method == Method::Fastest ? dlsym(RTLD_DEFAULT, "_dl_find_object") : nullptr),
      kernel_library_(getauxval(AT_SYSINFO_EHDR)),
      page_size_(getauxval(AT_PAGESZ)) {
  program_header_ = getauxval(AT_PHDR) / page_size_ * page_size_;
}

// The ELF header of the only object that may hold `address`, or 0.
std::uintptr_t ObjectFinder::header_before(std::uintptr_t address, MemoryReader& memory) const {
#ifdef DLFO_STRUCT_HAS_EH_DBASE
  if (dl_find_object_ != nullptr) {
    const auto find_object = reinterpret_cast<decltype(&_dl_find_object)>(dl_find_object_);
    dl_find_object found{};
    if (find_object(reinterpret_cast<void*>(address), &found) != 0) return 0;
    // For a program with gaps between its segments, this gives the start of the segment.
    if (found.dlfo_link_map == _r_debug.r_map) return program_header_;
    return reinterpret_cast<std::uintptr_t>(found.dlfo_map_start);
  }
#endif
  std::uintptr_t nearest = program_header_ <= address ? program_header_ : 0;
  const link_map* next = _r_debug.r_map;
  for (int count = 0; next != nullptr && count < kMostLoadedObjects; ++count) {
    const auto entry = memory.read<link_map>(reinterpret_cast<std::uintptr_t>(next));
    if (!entry) break;
    if (entry->l_addr <= address) nearest = std::max<std::uintptr_t>(nearest, entry->l_addr);
    next = entry->l_next;
  }
  return nearest;
}

bool ObjectFinder::find(std::uintptr_t address, MemoryReader& memory, LoadedObject& object) const {
  object.start = header_before(address, memory);
  const auto header = object.start != 0 ? memory.read<Elf64_Ehdr>(object.start) : std::nullopt;
  if (!header || !std::equal(ELFMAG, &ELFMAG[SELFMAG], header->e_ident)) return false;

  object.end = object.unwind_index = 0;
  object.version.reset();
  bool has_file = object.start == kernel_library_;
  if (has_file) {
    std::ranges::copy("linux-vdso.so.1", object.path.data());
    object.version.emplace();
  }
  for (std::size_t i = 0; i < header->e_phnum; ++i) {
    const auto segment =
        memory.read<Elf64_Phdr>(object.start + header->e_phoff + (i * sizeof(Elf64_Phdr)));
    if (!segment) return false;
    if (segment->p_type == PT_GNU_EH_FRAME) object.unwind_index = segment->p_vaddr;
    if (segment->p_type != PT_LOAD) continue;
    // These come in the order of their addresses, and the first has the header.
    if (object.end == 0) object.bias = object.start - (segment->p_vaddr - segment->p_offset);
    const std::uintptr_t start = object.bias + segment->p_vaddr;
    object.end = start + segment->p_memsz;
    has_file = has_file ||
               find_mapped_file(start / page_size_ * page_size_,
                                (object.end + page_size_ - 1) / page_size_ * page_size_, object);
  }
  if (object.unwind_index != 0) object.unwind_index += object.bias;
  return object.holds(address);
}

}  // namespace perilune::profiler
