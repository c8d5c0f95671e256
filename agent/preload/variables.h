// What perilune-run tells the preloaded library, beside PERILUNE_OPTIONS.
#pragma once

namespace perilune::preload {

// The path of the `perilune` command, if it is to run in place of Lua 5.4's own.
inline constexpr const char* kVmVariable = "PERILUNE_RUN_VM";

}  // namespace perilune::preload
