// Finds what a C function is called. Each of these gives an empty name if it doesn't know.
#pragma once

#include <string>

#include "introspection/library_names.h"
#include "runtime/vm.h"

namespace perilune::probes {

// Of a function of the standard libraries. These are read from a state of their own, once in a
// process, so nothing that a script does to its globals changes them.
std::string standard_name(NativeFunction function);

// By where the state keeps it: "lpeg.match" in a loaded module, "tcp:send" in a registered
// metatable, or a global. It reads tables raw and allocates nothing in the state.
std::string name_in_state(Vm& vm, NativeFunction function);

// The closures of that function which should each have a row, by their addresses.
std::unordered_map<const void*, introspection::BestName> bindings_in_state(Vm& vm,
                                                                           NativeFunction function);

}  // namespace perilune::probes
