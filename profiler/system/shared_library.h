// A library that is loaded only when its feature is asked for, so that it costs nothing at start-up
// and need not be installed. It stays loaded, as it may have threads and handlers of its own.
//
// Load it and call it on a file thread, so that its descriptors are not among the program's.
#pragma once

#include <dlfcn.h>

namespace perilune::profiler {

class SharedLibrary {
 public:
  // A copy that the program doesn't get if it loads the library too. That is a must for one that
  // keeps descriptors in global variables, as their numbers mean other files to the program.
  static SharedLibrary private_copy(const char* name) {
    return SharedLibrary(without_error(dlmopen(LM_ID_NEWLM, name, RTLD_NOW | RTLD_LOCAL)));
  }

  // False if the library or the symbol is missing.
  template <typename Pointer>
  bool find(const char* symbol, Pointer& pointer) const {
    void* const address = handle_ != nullptr ? without_error(dlsym(handle_, symbol)) : nullptr;
    pointer = reinterpret_cast<Pointer>(address);
    return pointer != nullptr;
  }

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}

  // The loader keeps a failure's message until the thread's very last moment, when a leak checker
  // no longer sees the thread. The first `dlerror` hands the message over, and the second frees it.
  static void* without_error(void* result) {
    if (dlerror() != nullptr) dlerror();
    return result;
  }

  void* handle_;
};

}  // namespace perilune::profiler
