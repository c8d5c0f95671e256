// A portable build has its own copy of the compiler's unwinder, which fills in its table of
// registers when it first walks a stack. But an exception that the host throws through our frames
// is unwound by the host's copy, which calls on ours to run their destructors. That aborts if the
// table is empty. So a walk is begun as the file is loaded.
#include <unwind.h>

namespace {

[[gnu::constructor]] void start_unwinder() {
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
}

}  // namespace
