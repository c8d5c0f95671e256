#include "profiler/session/environment.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace perilune::profiler {

bool has_environment_flags() { return secure_getenv(kOptionsVariable) != nullptr; }

absl::StatusOr<Flags> environment_flags() {
  const char* text = secure_getenv(kOptionsVariable);
  absl::StatusOr<Flags> flags = Flags::parse(text != nullptr ? text : "");
  if (flags.ok()) return flags;
  return absl::InvalidArgumentError(absl::StrCat(kOptionsVariable, ": ", flags.status().message()));
}

}  // namespace perilune::profiler
