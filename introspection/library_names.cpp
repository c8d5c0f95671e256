#include "introspection/library_names.h"

#include <dlfcn.h>

#include <filesystem>

namespace perilune::introspection {

std::string name_outside_tables(const void* function, std::string_view name_at_call) {
  Dl_info place{};
  dladdr(function, &place);
  if (place.dli_saddr == function && place.dli_sname != nullptr) return place.dli_sname;
  if (!name_at_call.empty()) return std::string(name_at_call);
  if (place.dli_fname == nullptr) return "<anonymous>";
  return "<anonymous in " + std::filesystem::path(place.dli_fname).filename().string() + ">";
}

}  // namespace perilune::introspection
