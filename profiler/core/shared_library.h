// A library that is loaded only when its feature is asked for, so that it costs nothing at start-up
// and need not be installed. It stays loaded, as it may have threads and handlers of its own.
#pragma once

#include <dlfcn.h>

namespace perilune::profiler {

class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {}

  // False if the library or the symbol is missing.
  template <typename Pointer>
  bool find(const char* symbol, Pointer& pointer) const {
    pointer = handle_ != nullptr ? reinterpret_cast<Pointer>(dlsym(handle_, symbol)) : nullptr;
    return pointer != nullptr;
  }

 private:
  void* handle_;
};

}  // namespace perilune::profiler
