#include "profiler/analysis/jit_shares.h"

#include <algorithm>

namespace perilune::profiler {

std::array<JitShare, 5> jit_shares(const Profile& profile) {
  std::array<JitShare, 5> shares{{{"compiled_ns", "compiled"},
                                  {"interpreted_ns", "interpreted"},
                                  {"c_ns", "C"},
                                  {"gc_ns", "GC"},
                                  {"compiler_ns", "JIT compiler"}}};
  auto& [compiled, interpreted, c, gc, compiler] = shares;
  for (const CallRecord& record : profile.records) {
    const FunctionKind kind = profile.function(record.function).kind;
    const bool is_c = kind == FunctionKind::Builtin || kind == FunctionKind::Native;
    JitShare& rest = record.function == FunctionId::GarbageCollector ? gc
                     : record.function == FunctionId::Compiler       ? compiler
                     : is_c                                          ? c
                                                                     : interpreted;
    const Nanoseconds in_machine_code = std::min(record.compiled_ns, record.self_ns);
    compiled.time_ns += in_machine_code;
    rest.time_ns += record.self_ns - in_machine_code;
  }
  return shares;
}

}  // namespace perilune::profiler
