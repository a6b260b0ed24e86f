#include "verdict/shared_axes.hpp"

#include "estimators/dimension/spectrum.hpp"
#include "estimators/neural/make_critic.hpp"
#include "estimators/neural/trainer.hpp"

namespace infodim::verdict {

void embed_on_shared_axes(const Study& study, const std::vector<int>& starts,
                          const std::function<void(const RowMajor<float>& x, const RowMajor<float>& y)>& take) {
  constexpr int chunk = 4096;
  const Trial& trial = study.trials.front();
  const Training training = study.training(trial.kind);
  const Dataset data = study.dataset(trial), with_all = study.dataset(trial, starts);
  const auto trained = make_critic(data, study.architecture, training),
             critic = make_critic(with_all, study.architecture, training);
  train(*trained, data, training);
  critic->set_weights(trained->weights());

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
  in_parts({data.x.rows, static_cast<int>(starts.size())}, [&](const auto& x, const auto& y) {
    take(RowMajor<float>(x.rowwise() - x_mean) * left, RowMajor<float>(y.rowwise() - y_mean) * right);
  });
}

}  // namespace infodim::verdict
