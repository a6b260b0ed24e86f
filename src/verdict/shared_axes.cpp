#include "verdict/shared_axes.hpp"

#include "estimators/neural/backends.hpp"
#include "estimators/neural/evaluation.hpp"

namespace infodim::verdict {

void embed_on_shared_axes(const Study& study, const Weights& weights, const std::vector<int>& starts,
                          const std::function<void(const RowMajor<float>& x, const RowMajor<float>& y)>& take) {
  constexpr int chunk = 4096;
  const Trial& trial = study.trials.front();
  const Dataset data = study.dataset(trial, starts);
  const auto critic = make_critic({&data, weights}, study.architecture, study.training(trial.kind));

  const int kz = study.architecture.kz;
  const auto in_parts = [&](Rows rows, const auto& visit) {
    for (int done = 0; done < rows.count; done += chunk) {
      const int count = std::min(chunk, rows.count - done);
      const Embeddings z = critic->embed({rows.first + done, count});
      visit(Eigen::Map<const RowMajor<float>>(z.x.data(), count, kz),
            Eigen::Map<const RowMajor<float>>(z.y.data(), count, kz));
    }
  };
  Eigen::RowVectorXf x_mean = Eigen::RowVectorXf::Zero(kz), y_mean = x_mean;
  in_parts(data.training(), [&](const auto& x, const auto& y) {
    x_mean += x.colwise().sum() / data.train_rows;
    y_mean += y.colwise().sum() / data.train_rows;
  });
  const std::vector<double> covariance = cross_covariance(*critic, data.training());
  const Svd axes = svd(Eigen::Map<const RowMajor<double>>(covariance.data(), kz, kz));
  const RowMajor<float> left = axes.left.cast<float>(), right = axes.right.cast<float>();
  in_parts({data.train_rows + study.held_out, static_cast<int>(starts.size())}, [&](const auto& x, const auto& y) {
    take(RowMajor<float>(x.rowwise() - x_mean) * left, RowMajor<float>(y.rowwise() - y_mean) * right);
  });
}

}  // namespace infodim::verdict
