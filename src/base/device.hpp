// Where a worker computes, and what this machine offers it.
#pragma once

#include <optional>
#include <string>

namespace infodim {

enum class DeviceChoice { automatic, cpu, cuda };

struct Device {
  std::optional<int> gpu;  ///< The CUDA ordinal; empty for the CPU.
  int host_threads = 1;    ///< That may work for a GPU.
};

/// Reads "auto", "cpu" or "cuda"; throws BadInput otherwise.
DeviceChoice parse_device_choice(const std::string& word);

/// The number in an environment variable, or 0.
double environment_number(const char* name);

/// The cores on which this process may run.
int available_cores();

/// The node's memory, or the share of it that Slurm or a control group allows.
double node_memory_bytes();

}  // namespace infodim
