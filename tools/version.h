#pragma once

#include <string>

namespace perilune {

// The version and the commit that this was built from: "0.1.0 (1a2b3c4)".
std::string version();

}  // namespace perilune
