#include "data/latent_source.hpp"

#include <array>
#include <memory>

#include "base/interrupt.hpp"
#include "base/linear_algebra.hpp"
#include "data/standardise.hpp"
#include "data/view_map.hpp"

namespace infodim {
namespace {

constexpr int calibration_rows = 4096;

Key side_key(Key origin, Purpose purpose, uint32_t side) {
  const Key key = stream(origin, purpose);
  return {key.low, key.high + side};
}

/// Row r of the samples depends on r alone, and so not on N or on how many are drawn at a time.
class Sampler {
 public:
  Sampler(LatentPair pair, const Observation& observation, Key origin)
      : pair_(std::move(pair)),
        observation_(observation),
        origin_(origin),
        maps_{ViewMap(observation, pair_.width, side_key(origin, Purpose::map, 0)),
              ViewMap(observation, pair_.width, side_key(origin, Purpose::map, 1))} {
    Dataset signal = empty();
    fill(signal, Purpose::calibration, 0, calibration_rows);
    for (const int side : {0, 1}) {
      moments_[side] = column_moments(side == 0 ? signal.x : signal.y, signal.training());
      maps_[side].noise_deviation = observation.noise * std::sqrt(moments_[side].mean_variance());
      for (double& variance : moments_[side].variances) variance += std::pow(maps_[side].noise_deviation, 2);
    }
  }

  Dataset empty() const {
    const int width = observation_.view_width(pair_.width);
    return {{0, width}, {0, width}, 0, origin_};
  }

  void next_rows(Dataset& data, int rows) {
    fill(data, Purpose::latents, drawn_, rows);
    drawn_ += rows;
  }

  /// For rows without end, which have no training rows to be standardised by.
  Standardiser standardiser(int side) const { return Standardiser(moments_[side]); }

  Values truth() const {
    const auto x = visibility(maps_[0]), y = visibility(maps_[1]);
    // A generic smooth map is one to one if it has more than twice as many outputs as inputs.
    const bool one_to_one =
        x ? observation_.view_width(pair_.width) >= pair_.width : observation_.observed > 2 * pair_.width;
    Values known;
    if (one_to_one && !std::isnan(pair_.dimension)) known["true_dimension"] = pair_.dimension;
    if (one_to_one && observation_.noise == 0) {
      if (pair_.bits) known["mi_true_bits"] = pair_.bits();
    } else if (x && pair_.visible_bits) {
      known["mi_true_bits"] = pair_.visible_bits(*x, *y);
    }
    return known;
  }

 private:
  void fill(Dataset& data, Purpose purpose, uint32_t first_row, int rows) {
    const std::array views = {&data.x, &data.y};
    data.train_rows = data.x.rows = data.y.rows = rows;
    for (View* view : views) view->reals.resize(size_t{1} * rows * view->width);
    std::vector latents(2, ViewMap::Matrix(ViewMap::most_rows, pair_.width));
    std::vector<double> x(pair_.width), y(pair_.width);
    for (int done = 0; done < rows; done += ViewMap::most_rows) {
      throw_if_interrupted();
      const int count = std::min(ViewMap::most_rows, rows - done);
      for (int row = 0; row < count; ++row) {
        Random random(stream(origin_, purpose), first_row + done + row);
        pair_.draw(random, x, y);
        for (int column = 0; column < pair_.width; ++column) {
          latents[0](row, column) = x[column];
          latents[1](row, column) = y[column];
        }
      }
      for (const int side : {0, 1}) {
        maps_[side].apply(latents[side], count, side_key(origin_, Purpose::noise, side), first_row + done,
                          &views[side]->reals[size_t{1} * done * views[side]->width]);
      }
    }
  }

  std::optional<Visibility> visibility(const ViewMap& map) const {
    const std::optional<std::vector<float>> weights = map.linear_weights();
    if (!weights) return std::nullopt;
    const Eigen::MatrixXd a =
        Eigen::Map<const RowMajor<float>>(weights->data(), pair_.width, weights->size() / pair_.width).cast<double>();
    const auto [gains, axes] = symmetric_eigensystem(a * a.transpose());
    const Eigen::VectorXd shares = (gains.array() > 1e-12 * gains[0])
                                       .select(gains.array() / (gains.array() + std::pow(map.noise_deviation, 2)), 0);
    const Eigen::MatrixXd seen = axes * shares.asDiagonal() * axes.transpose();
    return Visibility(seen.data(), seen.data() + seen.size());
  }

  LatentPair pair_;
  Observation observation_;
  Key origin_;
  std::array<ViewMap, 2> maps_;
  std::array<ColumnMoments, 2> moments_;  ///< Of the noisy views.
  uint32_t drawn_ = 0;
};

Dataset draw(Sampler sampler, const Values& task, int held_out) {
  Dataset data = sampler.empty();
  data.observables = sampler.truth();
  sampler.next_rows(data, Observation::declared().read(task).N);
  data.train_rows -= held_out;
  if (Standardisation::declared().read(task).standardise) standardise(data);
  return data;
}

Stream stream_of(Sampler sampler, const Values& task) {
  Stream stream{sampler.empty()};
  stream.data.observables = sampler.truth();
  stream.refill = [sampler = std::move(sampler), standardised = Standardisation::declared().read(task).standardise](
                      Dataset& data, int rows) mutable {
    sampler.next_rows(data, rows);
    for (int side = 0; side < 2 && standardised; ++side) {
      View& view = side == 0 ? data.x : data.y;
      const Standardiser standardiser = sampler.standardiser(side);
      for (size_t row = 0; row < rows; ++row) standardiser(&view.reals[row * view.width]);
    }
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
      if (found != task.end() && found->second != setting.fallback) own.insert(*found);
    }
    return Sampler(pair_of(task), Observation::declared().read(task), origin_of(own));
  };
  const auto shape = [=](const Values& task) {
    const Observation observation = Observation::declared().read(task);
    const int width = observation.view_width(pair_of(task).width);
    return Shape{observation.N, width, width};
  };
  const auto seconds = [=](const Values& task) {
    const bool has_teacher = Observation::declared().read(task).map == MapKind::teacher;
    const Shape size = shape(task);
    return (size.rows > 0 ? size.rows + calibration_rows : 1) * (1e-6 + size.x_width * (has_teacher ? 4e-8 : 4e-9));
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
      .stream = [=](const Values& task) { return stream_of(sampler_of(task), task); }};
}

}  // namespace infodim
