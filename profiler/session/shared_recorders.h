// The states that record into one folder share a recorder, with the sizes of the first.
#pragma once

#include "profiler/recorder/recorder.h"
#include "profiler/system/files/program_stream.h"

namespace perilune::profiler {

// `config.record` is absolute. A recorder that this opens gives its warning on `errors`.
absl::StatusOr<std::shared_ptr<Recorder>> shared_recorder(const Config& config,
                                                          const ProgramStream& errors);

}  // namespace perilune::profiler
