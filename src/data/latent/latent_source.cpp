#include "data/latent/latent_source.hpp"

#include "data/latent/gpu_latent_stream.hpp"
#include "data/latent/latent_sampler.hpp"

namespace infodim {
namespace {

Dataset draw(LatentSampler sampler, const Values& task, int held_out) {
  Dataset data = sampler.empty();
  data.observables = sampler.truth();
  sampler.draw(data, 0, Observation::declared().read(task).N);
  data.train_rows -= held_out;
  if (Standardisation::declared().read(task).standardise) standardise(data);
  return data;
}

Stream stream_of(LatentSampler sampler, Standardisation standardisation) {
  Stream stream{sampler.empty()};
  stream.data.observables = sampler.truth();
  stream.refill = [sampler = std::move(sampler), standardisation, drawn = 0U](Dataset& data, int rows) mutable {
    sampler.draw_fresh(data, drawn, rows, standardisation);
    drawn += rows;
  };
  return stream;
}

}  // namespace

Source latent_source(const std::string& name, const std::string& help, const std::vector<Setting>& settings,
                     LatentPair (*pair_of)(const Values& task)) {
  const auto sampler_of = [=](const Values& task) {
    Values own = {{"source", name}, {"seed", number(task, "seed")}};
    for (const Setting& setting : settings) {
      const auto found = task.find(setting.name);
      if (found != task.end() && found->second != setting.frozen()) own.insert(*found);
    }
    return LatentSampler(pair_of(task), Observation::declared().read(task), origin_of(own));
  };
  const auto shape = [=](const Values& task) {
    const Observation observation = Observation::declared().read(task);
    const int width = observation.view_width(pair_of(task).width);
    return Shape{observation.N, width, width};
  };
  const auto seconds = [=](const Values& task) {
    const bool has_teacher = Observation::declared().read(task).map == MapKind::teacher;
    const Shape size = shape(task);
    return (size.rows > 0 ? size.rows + LatentSampler::calibration_rows : 1) *
           (1e-6 + size.x_width * (has_teacher ? 4e-8 : 4e-9));
  };
  std::vector<Setting> all = settings_of<Observation, Standardisation>();
  all.insert(all.begin(), settings.begin(), settings.end());
  return {
      .name = name,
      .help = help,
      .revision = 1,
      .settings = all,
      .observables = {{"mi_true_bits", "bits", "The views' true information, where it is finite and known."},
                      {"true_dimension", "", "The dimension of what the views share."}},
      .shape = shape,
      .seconds = seconds,
      .draw = [=](const Values& task, int held_out, const Device&) { return draw(sampler_of(task), task, held_out); },
      .observe = [=](const Values& task, const Device&) { return sampler_of(task).truth(); },
      .stream = [=](const Values& task) { return stream_of(sampler_of(task), Standardisation::declared().read(task)); },
      .stream_on_gpu =
          [=](const Values& task) {
            return gpu_latent_stream(sampler_of(task), Standardisation::declared().read(task));
          }};
}

}  // namespace infodim
