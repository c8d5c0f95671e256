#include "profiler/session/environment.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "profiler/system/program.h"

namespace perilune::profiler {

bool has_environment_flags() { return trusted_variable(kOptionsVariable) != nullptr; }

absl::StatusOr<Flags> environment_flags() {
  const char* text = trusted_variable(kOptionsVariable);
  absl::StatusOr<Flags> flags = Flags::parse(text != nullptr ? text : "");
  if (flags.ok()) return flags;
  return absl::InvalidArgumentError(absl::StrCat(kOptionsVariable, ": ", flags.status().message()));
}

}  // namespace perilune::profiler
