#include "profiler/metrics/readings.h"
#include "profiler/system/shared_library.h"

namespace perilune::profiler {

// The few parts of NVML's interface that are needed. Every function returns 0 for success.
struct GpuReadings::Nvml {
  using Device = void*;
  struct Utilization {
    unsigned gpu_percent, memory_percent;
  };
  struct Memory {
    unsigned long long total, free, used;
  };
  // Its `used` leaves out what the driver has reserved. Drivers before 510 have only the other.
  struct LaterMemory {
    unsigned version = sizeof(LaterMemory) | (2U << 24);
    unsigned long long total = 0, reserved = 0, free = 0, used = 0;
  };

  int (*initialize)() = nullptr;
  int (*shut_down)() = nullptr;
  int (*count_devices)(unsigned*) = nullptr;
  int (*find_device)(unsigned, Device*) = nullptr;
  int (*utilization)(Device, Utilization*) = nullptr;
  int (*memory)(Device, Memory*) = nullptr;
  int (*later_memory)(Device, LaterMemory*) = nullptr;
  int (*milliwatts)(Device, unsigned*) = nullptr;
};

GpuReadings::GpuReadings(const char* library) {
  const auto loaded = SharedLibrary::private_copy(library);
  auto nvml = std::make_unique<Nvml>();
  if (loaded.find("nvmlInit_v2", nvml->initialize) &&
      loaded.find("nvmlDeviceGetCount_v2", nvml->count_devices) &&
      loaded.find("nvmlDeviceGetHandleByIndex_v2", nvml->find_device) && nvml->initialize() == 0) {
    loaded.find("nvmlShutdown", nvml->shut_down);
    loaded.find("nvmlDeviceGetUtilizationRates", nvml->utilization);
    loaded.find("nvmlDeviceGetMemoryInfo", nvml->memory);
    loaded.find("nvmlDeviceGetMemoryInfo_v2", nvml->later_memory);
    loaded.find("nvmlDeviceGetPowerUsage", nvml->milliwatts);
    nvml_ = std::move(nvml);
  }
}

GpuReadings::~GpuReadings() {
  if (nvml_ && nvml_->shut_down != nullptr) nvml_->shut_down();
}

std::vector<Reading> GpuReadings::read() const {
  std::vector<Reading> readings;
  unsigned count = 0;
  if (!nvml_ || nvml_->count_devices(&count) != 0) return readings;
  for (unsigned index = 0; index < count; ++index) {
    Nvml::Device device = nullptr;
    if (nvml_->find_device(index, &device) != 0) continue;
    // A card may support only some of the queries.
    const auto ask = [device](auto query, auto& answer) {
      return query != nullptr && query(device, &answer) == 0;
    };
    const std::string card = "gpu" + std::to_string(index);
    if (Nvml::Utilization use{}; ask(nvml_->utilization, use)) {
      readings.push_back({card + "_percent", "%", static_cast<double>(use.gpu_percent)});
    }
    if (Nvml::LaterMemory later; ask(nvml_->later_memory, later)) {
      readings.push_back({card + "_memory_bytes", "bytes", static_cast<double>(later.used)});
    } else if (Nvml::Memory memory{}; ask(nvml_->memory, memory)) {
      readings.push_back({card + "_memory_bytes", "bytes", static_cast<double>(memory.used)});
    }
    if (unsigned milliwatts = 0; ask(nvml_->milliwatts, milliwatts)) {
      readings.push_back({card + "_power_watts", "W", milliwatts / 1000.0});
    }
  }
  return readings;
}

}  // namespace perilune::profiler
