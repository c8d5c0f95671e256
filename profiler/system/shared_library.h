// A library that is loaded only when its feature is asked for, so that it costs nothing at start-up
// and need not be installed. It stays loaded, as it may have threads and handlers of its own.
//
// Load it and call it on a file thread, so that its descriptors are not among the program's.
#pragma once

#include <dlfcn.h>

namespace perilune::profiler {

class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {}
  // A copy that the program doesn't get if it loads the library too. That is a must for one that
  // keeps descriptors in global variables, as their numbers mean other files to the program.
  static SharedLibrary private_copy(const char* name) {
    return SharedLibrary(dlmopen(LM_ID_NEWLM, name, RTLD_NOW | RTLD_LOCAL));
  }

  // False if the library or the symbol is missing.
  template <typename Pointer>
  bool find(const char* symbol, Pointer& pointer) const {
    pointer = handle_ != nullptr ? reinterpret_cast<Pointer>(dlsym(handle_, symbol)) : nullptr;
    return pointer != nullptr;
  }

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}

  void* handle_;
};

}  // namespace perilune::profiler
