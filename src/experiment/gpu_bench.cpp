#include "experiment/gpu_bench.hpp"

#include <stdexcept>

namespace infodim {

GpuBench bench_gpu(int /*L*/, int /*epochs*/, int /*gpu*/) { throw std::logic_error("this build has no CUDA"); }

}  // namespace infodim
