#include "estimators/neural/cpu/tuned_critic.hpp"

#include <algorithm>
#include <numeric>

namespace infodim {
namespace {

using namespace kernels::cpu;

constexpr int evaluation_strip_rows = 64;  // Few enough that a strip of scores stays in L2.

class TunedCritic final : public Critic {
 public:
  TunedCritic(const Dataset& data, const Architecture& architecture, const Training& training)
      : architecture_(architecture),
        training_(training),
        shapes_(layer_shapes(architecture, data.x.width, data.y.width)),
        batch_(training.batch_rows(data.train_rows)),
        step_(workspace(batch_, batch_)),
        block_(workspace(std::clamp(data.x.rows, 1, training.eval_batch), evaluation_strip_rows)),
        deltas_(sides(batch_, architecture.kz)) {
    using Views = std::vector<const View*>;
    encoders_.emplace_back(architecture.siamese ? Views{&data.x, &data.y} : Views{&data.x}, architecture, batch_);
    if (!architecture.siamese) encoders_.emplace_back(Views{&data.y}, architecture, batch_);
    for (TunedEncoder& encoder : encoders_) std::ranges::copy(encoder.parameters(), std::back_inserter(parameters_));
    for (Parameter& parameter : scorer_parameters_) parameters_.push_back(&parameter);
  }

  void step(std::span<const int> rows) override {
    const FlushDenormals flush;
    const AdamStep adam = kernels::adam_step(training_.learning_rate, ++steps_);
    encode(rows, step_.embeddings, 0);
    step_nats_ = estimate(step_, batch_);
    loss_gradient(step_.loss, batch_);
    step_.scorer->learn(step_.loss, adam, deltas_);
    encoders_.front().delta().paste(deltas_[0], 0, batch_, 0);
    encoders_.back().delta().paste(deltas_[1], 0, batch_, architecture_.siamese ? batch_ : 0);
    // y's first, since its weights are the ones still in cache.
    for (auto encoder = encoders_.rbegin(); encoder != encoders_.rend(); ++encoder) encoder->learn(adam);
  }

  double step_nats() const override { return step_nats_; }

  double information_nats(Rows block) override {
    const FlushDenormals flush;
    encode(block, block_.embeddings);
    return estimate(block_, block.count);
  }

  std::vector<float> scores(Rows block) override {
    Workspace whole = workspace(block.count, block.count);
    encode(block, whole.embeddings);
    estimate(whole, block.count);
    return as_floats(whole.loss.scores);
  }

  Embeddings embed(Rows rows) override {
    const FlushDenormals flush;
    Sides embeddings = sides(rows.count, architecture_.kz);
    encode(rows, embeddings);
    return {as_floats(embeddings[0]), as_floats(embeddings[1])};
  }

  Weights weights() const override { return collect(&Parameter::value); }
  Weights momentum() const override { return collect(&Parameter::mean); }

  void set_weights(const Weights& weights) override {
    pair_up(weights, [](Parameter& own, const float* plain) { own.value.read_from(plain); });
  }

 private:
  struct Workspace {
    Sides embeddings;
    std::unique_ptr<TunedScorer> scorer;
    Loss loss;
  };

  Workspace workspace(int rows, int strip_rows) {
    return {sides(rows, architecture_.kz), make_scorer(architecture_, scorer_parameters_, rows, strip_rows),
            Loss(training_.objective, training_.clip, rows, strip_rows)};
  }

  void encode(std::span<const int> rows, Sides& embeddings, int first_row) {
    const int count = static_cast<int>(rows.size());
    const Matrix& first = encoders_.front().embed(rows);
    embeddings[0].paste(first, 0, count, first_row);
    architecture_.siamese ? embeddings[1].paste(first, count, count, first_row)
                          : embeddings[1].paste(encoders_.back().embed(rows), 0, count, first_row);
  }

  void encode(Rows rows, Sides& embeddings) {
    std::vector<int> batch;
    for (int done = 0; done < rows.count; done += batch_) {
      batch.resize(std::min(batch_, rows.count - done));
      std::iota(batch.begin(), batch.end(), rows.first + done);
      encode(batch, embeddings, done);
    }
  }

  static double estimate(Workspace& work, int n) {
    work.scorer->prepare(work.embeddings, n);
    return estimate_nats(work.loss, n,
                         [&work](int first, int last) { work.scorer->score(first, last, work.loss.scores); });
  }

  static std::vector<float> as_floats(const Matrix& matrix) {
    std::vector<float> values(size_t{1} * matrix.rows() * matrix.columns());
    matrix.write_to(values.data(), matrix.rows());
    return values;
  }

  /// Calls visit(parameter, its place in the plain layout) for each. Both hold the same numbers in the same order.
  void pair_up(auto& plain, const auto& visit) const {
    auto own = parameters_.begin();
    for (auto& layer : plain) {
      for (auto* values : {&layer.weights, &layer.bias}) {
        for (size_t done = 0; done < values->size(); ++own) {
          visit(**own, values->data() + done);
          done += size_t{1} * (*own)->value.rows() * (*own)->value.columns();
        }
      }
    }
  }

  Weights collect(Matrix Parameter::* part) const {
    Weights plain = shapes_;
    for (LayerWeights& layer : plain) {
      layer.weights.resize(size_t{1} * layer.inputs * layer.outputs);
      layer.bias.resize(layer.is_form ? 0 : layer.outputs);
    }
    pair_up(plain, [&](const Parameter& own, float* to) { (own.*part).write_to(to, (own.*part).rows()); });
    return plain;
  }

  Architecture architecture_;
  Training training_;
  Weights shapes_;
  int batch_;
  double steps_ = 0, step_nats_ = 0;
  std::vector<TunedEncoder> encoders_;
  std::vector<Parameter> scorer_parameters_;
  std::vector<Parameter*> parameters_;
  Workspace step_, block_;
  Sides deltas_;
};

}  // namespace

std::unique_ptr<Critic> make_tuned_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial) {
  auto critic = std::make_unique<TunedCritic>(data, architecture, training);
  critic->set_weights(initial);
  return critic;
}

}  // namespace infodim
