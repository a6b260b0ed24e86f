#include "estimator/tuned_critic.hpp"

#include <algorithm>
#include <numeric>

#include "estimator/tuned_encoder.hpp"
#include "kernels/cpu/head.hpp"

namespace infodim {
namespace {

using namespace kernels::cpu;

constexpr int evaluation_strip_rows = 64;  // Few enough that a strip of scores stays in L2.

class TunedCritic final : public Critic {
 public:
  TunedCritic(const Dataset& data, const Architecture& architecture, const Training& training)
      : shapes_(layer_shapes(architecture, data.x.width, data.y.width)),
        learning_rate_(training.learning_rate),
        batch_(training.batch_rows(data.train_rows)),
        x_(data.x, architecture, batch_),
        y_(data.y, architecture, batch_),
        w_(1, architecture.head_width),
        w_terms_(batch_, architecture.head_width),
        block_a_(std::min(training.eval_batch, data.x.rows), architecture.head_width),
        block_b_(block_a_),
        step_work_(batch_, architecture.head_width, batch_),
        block_work_(block_a_.rows(), architecture.head_width, evaluation_strip_rows) {}

  void step(std::span<const int> rows) override {
    const FlushDenormals flush;
    const kernels::AdamStep adam = kernels::adam_step(learning_rate_, ++steps_);
    x_.forward(rows);
    y_.forward(rows);
    TunedEncoder::Layer &a = x_.head_half(), &b = y_.head_half();
    head_gradient(a.output, b.output, w_.value, batch_, step_work_, a.delta, b.delta, w_terms_);
    bias_learn(w_terms_, batch_, adam, w_);
    y_.learn(adam, false);  // First, since its weights are the ones still in cache.
    x_.learn(adam, true);
  }

  double information_nats(Rows block) override { return score(block, block_work_); }

  std::vector<float> scores(Rows block) override {
    HeadWorkspace whole(block.count, w_.value.columns(), block.count);
    score(block, whole);
    std::vector<float> scores(size_t{1} * block.count * block.count);
    whole.scores.write_to(scores.data(), block.count);
    for (float& score : scores) score += output_bias_;
    return scores;
  }

  Embeddings embed(Rows rows) override {
    const FlushDenormals flush;
    const auto of = [&](TunedEncoder& side) {
      const size_t kz = side.embedding().columns();
      std::vector<float> values(rows.count * kz);
      pass(side, rows, [&](int done, int count) { side.embedding().write_to(&values[done * kz], count); });
      return values;
    };
    return {of(x_), of(y_)};
  }

  Weights weights() const override { return collect(&Parameter::value, output_bias_); }
  Weights momentum() const override { return collect(&Parameter::mean, 0); }

  void set_weights(const Weights& weights) override {
    pair_up(*this, weights, [](Parameter& own, const float* plain) { own.value.read_from(plain); });
    output_bias_ = weights.back().bias[0];
  }

 private:
  /// Sends rows through one side, a batch at a time; take(rows done before, count) collects each batch.
  void pass(TunedEncoder& side, Rows rows, const auto& take) const {
    std::vector<int> batch;
    for (int done = 0; done < rows.count; done += batch_) {
      batch.resize(std::min(batch_, rows.count - done));
      std::iota(batch.begin(), batch.end(), rows.first + done);
      side.forward(batch);
      take(done, static_cast<int>(batch.size()));
    }
  }

  double score(Rows block, HeadWorkspace& work) {
    const FlushDenormals flush;
    pass(x_, block, [&](int done, int count) { block_a_.paste(x_.head_half().output, count, done); });
    pass(y_, block, [&](int done, int count) { block_b_.paste(y_.head_half().output, count, done); });
    return head_information(block_a_, block_b_, w_.value, block.count, work);
  }

  /// Calls visit(parameter, its place in the plain layout) for every parameter.
  static void pair_up(auto& self, auto& plain, const auto& visit) {
    auto layer = plain.begin();
    for (auto* side : {&self.x_, &self.y_}) {
      for (size_t i = 0; i + 1 < side->layers.size(); ++i, ++layer) {
        visit(side->layers[i].weights, layer->weights.data());
        visit(side->layers[i].bias, layer->bias.data());
      }
    }
    visit(self.x_.layers.back().weights, layer->weights.data());
    visit(self.y_.layers.back().weights, layer->weights.data() + layer->weights.size() / 2);
    visit(self.x_.layers.back().bias, layer->bias.data());
    visit(self.w_, plain.back().weights.data());
  }

  Weights collect(Matrix Parameter::* part, float output_bias) const {
    Weights plain = shapes_;
    for (LayerWeights& layer : plain) {
      layer.weights.resize(size_t{1} * layer.inputs * layer.outputs);
      layer.bias.resize(layer.outputs);
    }
    pair_up(*this, plain, [&](const Parameter& own, float* to) { (own.*part).write_to(to, (own.*part).rows()); });
    plain.back().bias[0] = output_bias;
    return plain;
  }

  Weights shapes_;
  double learning_rate_, steps_ = 0;
  int batch_;
  TunedEncoder x_, y_;
  Parameter w_;            ///< The head's output layer.
  float output_bias_ = 0;  ///< It cancels in the objective, so it never moves.
  Matrix w_terms_, block_a_, block_b_;
  HeadWorkspace step_work_, block_work_;
};

}  // namespace

std::unique_ptr<Critic> make_tuned_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial) {
  auto critic = std::make_unique<TunedCritic>(data, architecture, training);
  critic->set_weights(initial);
  return critic;
}

}  // namespace infodim
