// What the command says about itself.
#pragma once

#include <cstdio>

namespace perilune {

void print_version();
// Lua's own options.
void print_usage(std::FILE* out, const char* program);
// Those, the profiler's flags and the environment.
void print_help(const char* program);

}  // namespace perilune
