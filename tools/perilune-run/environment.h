// The variables by which the command's processes load the agent, and know what to collect.
#pragma once

#include <filesystem>

#include "tools/perilune-run/request.h"

namespace perilune::run {

// Sets them in this process. `scratch` is a folder of this run's own, and `recording` the one that
// the processes record into.
absl::Status set_environment(const Request& request, const std::filesystem::path& scratch,
                             const std::string& recording);

}  // namespace perilune::run
