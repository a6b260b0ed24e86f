#include "estimators/neural/libtorch_module.hpp"

#include <dlfcn.h>

#include <atomic>
#include <stdexcept>

#include "base/install.hpp"

namespace infodim {
namespace {

std::atomic<bool> is_loaded = false;

}  // namespace

const LibTorchModule& libtorch() {
  static const auto* functions = [] {
    const auto path = install_prefix() / "lib/libinfodim_libtorch.so";
    void* module = dlopen(path.c_str(), RTLD_LAZY);
    void* table = module ? dlsym(module, "infodim_libtorch_module") : nullptr;
    if (!table) throw std::runtime_error(std::string("cannot load LibTorch: ") + dlerror());
    is_loaded = true;
    return static_cast<const LibTorchModule*>(table);
  }();
  return *functions;
}

void release_libtorch_cache() {
  if (is_loaded) libtorch().release_cache();
}

std::unique_ptr<Critic> make_plain_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial, const Device& device,
                                          Precision precision) {
  const TeamMember member{&data, initial};
  return std::move(libtorch().make_plain_team({&member, 1}, architecture, training, device, precision).front());
}

}  // namespace infodim
