#include "base/device.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/value.hpp"

namespace infodim {

double environment_number(const char* name) {
  const char* value = std::getenv(name);
  return value ? parse_number(value).value_or(0) : 0;
}

DeviceChoice parse_device_choice(const std::string& word) {
  if (word == "auto") return DeviceChoice::automatic;
  if (word == "cpu") return DeviceChoice::cpu;
  if (word == "cuda") return DeviceChoice::cuda;
  throw BadInput(fmt::format("--device cannot be '{}'; choose from auto, cpu, cuda", word));
}

Device assign_device(DeviceChoice choice, int worker_on_node, int visible_gpus) {
  if (choice == DeviceChoice::cuda && visible_gpus == 0) {
    throw BadInput(
        "--device cuda: no GPU is visible, or this build has no CUDA. Check nvidia-smi, CUDA_VISIBLE_DEVICES and "
        "infodim --version, or pass --device cpu");
  }
  if (choice == DeviceChoice::cpu || visible_gpus == 0) return {};
  return {worker_on_node % visible_gpus};
}

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

double node_memory_bytes() {
  const double granted_mib = environment_number("SLURM_MEM_PER_NODE") +
                             environment_number("SLURM_MEM_PER_CPU") * environment_number("SLURM_CPUS_ON_NODE");
  if (granted_mib > 0) return granted_mib * 0x1p20;
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace infodim
