// infodim bench
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "experiment/catalogue.hpp"
#include "experiment/cpu_bench.hpp"
#include "experiment/gpu_bench.hpp"
#include "kernels/cpu/ceiling.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/device_choice.hpp"

namespace infodim::cli {
namespace {

using Json = nlohmann::ordered_json;

void add_bench_options(po::options_description& options) {
  options.add_options()                                                                                     //
      ("L", po::value<std::string>()->default_value("13,43,133"), "the lattice sizes")                      //
      ("epochs", po::value<std::string>()->default_value("3"), "the fewest epochs to time")                 //
      ("device", po::value<std::string>()->default_value("auto"), "auto times a GPU too, if there is one")  //
      ("tuned-only", "skip the plain path's training, which takes most of the time")                        //
      ("no-fresh", "skip workload F")                                                                       //
      ("json", "print one JSON object");
}

int whole_number(const char* setting, const std::string& typed) {
  return static_cast<int>(std::get<double>(parse_value(*find_setting(setting), typed)));
}

Json line(const std::string& workload, int L, const std::string& device, double tuned, double plain, double floor) {
  return {{"workload", workload},
          {"L", L},
          {"device", device},
          {"tuned_seconds", tuned},
          {"plain_seconds", plain},
          {"ratio", plain / tuned},
          {"ceiling_fraction", floor / tuned}};
}

void print_line(const Json& line) {
  const auto shown = [&](const char* key, const char* format, double scale = 1) {
    const double value = line[key];
    return std::isnan(value) ? "-" : fmt::format(fmt::runtime(format), scale * value);
  };
  fmt::print("{:<12} {:<24.24} {:>10} {:>10} {:>7} {:>11}\n", line["workload"].get<std::string>(),
             line["device"].get<std::string>(), shown("tuned_seconds", "{:.3g}"), shown("plain_seconds", "{:.3g}"),
             shown("ratio", "{:.1f}"), shown("ceiling_fraction", "{:.0f}%", 100));
  std::fflush(stdout);
}

int bench_main(const Arguments& arguments) {
  std::vector<int> sizes;
  std::istringstream list(arguments.get("L"));
  for (std::string item; std::getline(list, item, ',');) sizes.push_back(whole_number("L", item));
  const int epochs = whole_number("epochs", arguments.get("epochs"));
  const Device device = choose_device(parse_device_choice(arguments.get("device")));
  const bool with_plain = !arguments.has("tuned-only");
  const std::string core = fmt::format("one core, {}", kernels::cpu::instruction_set());

  Json lines = Json::array();
  const auto add = [&](const Json& measured) {
    lines.push_back(measured);
    if (!arguments.has("json")) print_line(measured);
  };
  if (!arguments.has("json")) {
    fmt::print(
        "W(L): seconds for a default trial of 100 epochs. S(L): for an independent Swendsen-Wang sample at Tc.\n"
        "F: for 20,000 steps on fresh Gaussian data, in a sweep over eight values of kz.\n"
        "A GPU trains beside LibTorch on that GPU, and samples beside the plain path on one core.\n\n{:<12} {:<24} "
        "{:>10} {:>10} {:>7} {:>11}\n",
        "workload", "device", "tuned", "plain", "ratio", "of ceiling");
  }
  for (const int L : sizes) {
    const std::string training = fmt::format("W({})", L), sampling = fmt::format("S({})", L);
    const TrialBench trial = bench_trial(L, epochs, with_plain);
    add(line(training, L, core, trial.tuned_seconds, trial.plain_seconds, trial.floor_seconds));
    const SamplerBench sampler = bench_sampler(L);
    add(line(sampling, L, core, sampler.tuned_seconds, sampler.plain_seconds, NAN));
    if (!device.gpu) continue;
    const std::string card = kernels::cuda::describe_gpu(*device.gpu).name;
    const GpuBench gpu = bench_gpu(L, epochs, *device.gpu, with_plain);
    add(line(training, L, card, gpu.trial_seconds, gpu.plain_seconds, gpu.floor_seconds));
    lines.back()["trials_together"] = gpu.trials_together;
    add(line(sampling, L, card, 1e-9 * L * L * sampler.spacing / gpu.spin_updates_per_ns, sampler.plain_seconds, NAN));
    lines.back()["spin_updates_per_ns"] = gpu.spin_updates_per_ns;
  }
  if (!arguments.has("no-fresh")) {
    const TrialBench fresh = bench_fresh(8, with_plain);
    add(line("F", 0, core, fresh.tuned_seconds, fresh.plain_seconds, NAN));
    lines.back()["L"] = nullptr;
    if (device.gpu) {
      add(line("F", 0, kernels::cuda::describe_gpu(*device.gpu).name, bench_gpu_fresh(*device.gpu, false),
               with_plain ? bench_gpu_fresh(*device.gpu, true) : NAN, NAN));
      lines.back()["L"] = nullptr;
    }
  }
  if (arguments.has("json")) fmt::print("{}\n", Json{{"workloads", lines}}.dump());
  return exit_done;
}

}  // namespace

extern const Command bench_command = {"bench",           "[options]", "Time the tuned path beside the plain one.", 0, 0,
                                      add_bench_options, bench_main};

}  // namespace infodim::cli
