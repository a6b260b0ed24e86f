// The critic as the method defines it, in eager LibTorch with autograd. A team is one batched model.
#include <torch/optim/adam.h>

#include <numeric>

#include "estimators/neural/critics.hpp"
#include "estimators/neural/libtorch_module.hpp"
#include "estimators/neural/torch/objectives.hpp"
#include "estimators/neural/torch/tensors.hpp"

namespace infodim {
namespace {

/// Every tensor has a first axis over the members of a team.
struct Network {
  Architecture architecture;
  /// For each layer of Weights, [members][inputs][outputs] and then [members][1][outputs].
  std::vector<Tensor> parameters;

  /// What score() needs of one side's rows, [members][rows][width]: their embedding, or else their part of the first
  /// layer. Side 0 is x.
  Tensor encode(int side, const Tensor& view) const {
    if (architecture.critic == CriticKind::concatenated) {
      const int64_t width = view.size(2);
      return view.bmm(parameters[0].narrow(1, side == 0 ? 0 : -width, width));
    }
    const size_t each = 2 * (architecture.depth + 1);
    return mlp(std::span(parameters).subspan(architecture.siamese ? 0 : side * each, each), view);
  }

  /// [members][rows of x][rows of y]
  Tensor score(const Tensor& x, const Tensor& y) const {
    const auto own = std::span(parameters).subspan(2 * (architecture.depth + 1) * architecture.encoders());
    return score_pairs(architecture, own, x, y);
  }
};

std::vector<int> listed(Rows rows) {
  std::vector<int> indices(rows.count);
  std::iota(indices.begin(), indices.end(), rows.first);
  return indices;
}

/// What the members of a team share. One that has left goes on learning from its last batch, unobserved.
struct Model {
  Model(Network made, const Training& training, const at::TensorOptions& options)
      : network(std::move(made)),
        training(training),
        options(options),
        adam(network.parameters, torch::optim::AdamOptions(training.learning_rate)) {}

  void step() {
    adam.zero_grad();
    const Tensor scores = network.score(network.encode(0, batches[0]), network.encode(1, batches[1]));
    ScoreSums sums(training);
    sums.add(scores);
    sums.loss(scores, log_average).sum().backward();
    adam.step();
    step_nats = sums.nats().detach().cpu();
  }

  Network network;
  Training training;
  at::TensorOptions options;
  torch::optim::Adam adam;
  std::array<Tensor, 2> batches;  ///< [members][rows][width]
  Tensor log_average, step_nats;
  int members = 0, ready = 0;
};

class PlainCritic final : public Critic {
 public:
  PlainCritic(std::shared_ptr<Model> model, const TeamMember& member)
      : model_(std::move(model)),
        place_(model_->members++),
        views_{{{member.data->x, model_->options}, {member.data->y, model_->options}}},
        shapes_(member.initial) {
    own_.architecture = model_->network.architecture;
    for (const Tensor& parameter : model_->network.parameters) own_.parameters.push_back(mine(parameter));
    set_weights(member.initial);
    for (LayerWeights& layer : shapes_) layer = {layer.inputs, layer.outputs, {}, {}, layer.is_form};
  }
  ~PlainCritic() override { --model_->members; }

  void step(std::span<const int> rows) override {
    reporting_lack_of_memory([&] {
      for (const int side : {0, 1}) mine(model_->batches[side]).copy_(views_[side][rows]);
      if (++model_->ready < model_->members) return;
      model_->ready = 0;
      model_->step();
    });
  }

  double step_nats() const override { return mine(model_->step_nats).item<double>(); }

  double information_nats(Rows block) override {
    const Architecture& sizes = own_.architecture;
    const int units = std::max({2 * sizes.kz, sizes.width, sizes.head_width});
    return reporting_lack_of_memory([&] {
      const Tensor x = encode(0, block), y = encode(1, block);
      // All the pairs of a block at once would take gigabytes. A CPU is quickest with what fits in its cache.
      const int strip = std::max((x.is_cpu() ? 1 << 21 : 1 << 24) / units / block.count, 1);
      ScoreSums sums(model_->training);
      for (int64_t first = 0; first < block.count; first += strip)
        sums.add(own_.score(x.slice(1, first, first + strip), y));
      return sums.nats().item<double>();
    });
  }

  std::vector<float> scores(Rows block) override { return to_floats(own_.score(encode(0, block), encode(1, block))); }

  Embeddings embed(Rows rows) override {
    if (own_.architecture.encoders() == 0) return {};
    return reporting_lack_of_memory([&] { return Embeddings{to_floats(encode(0, rows)), to_floats(encode(1, rows))}; });
  }

  Weights weights() const override {
    return collect([](const Tensor& parameter) { return parameter; });
  }

  Weights momentum() const override {
    return collect([&](const Tensor& parameter) {
      return static_cast<torch::optim::AdamParamState&>(*model_->adam.state().at(parameter.unsafeGetTensorImpl()))
          .exp_avg();
    });
  }

  void set_weights(const Weights& weights) override {
    auto own = own_.parameters.begin();
    for (const LayerWeights& layer : weights) {
      for (const std::vector<float>* values : {&layer.weights, &layer.bias}) {
        if (!values->empty()) own->copy_(to_tensor(*values, own->sizes(), model_->options));
        ++own;
      }
    }
  }

 private:
  /// A view, outside autograd.
  Tensor mine(const Tensor& all) const { return all.detach().narrow(0, place_, 1); }

  Tensor encode(int side, Rows rows) const { return own_.encode(side, views_[side][listed(rows)].unsqueeze(0)); }

  Weights collect(const auto& of) const {
    Weights layers = shapes_;
    for (size_t i = 0; i < layers.size(); ++i) {
      layers[i].weights = to_floats(mine(of(model_->network.parameters[2 * i])));
      if (!layers[i].is_form) layers[i].bias = to_floats(mine(of(model_->network.parameters[2 * i + 1])));
    }
    return layers;
  }

  std::shared_ptr<Model> model_;
  int place_;
  std::array<HeldView, 2> views_;
  Weights shapes_;
  Network own_;
};

}  // namespace

Team make_plain_team(std::span<const TeamMember> joining, const Architecture& architecture, const Training& training,
                     const Device& device, Precision precision) {
  const at::TensorOptions options = options_on(device, precision == Precision::float64 ? at::kDouble : at::kFloat);
  const auto members = std::ssize(joining);
  const Dataset& data = *joining[0].data;
  Network network{architecture};
  for (const LayerWeights& layer : joining[0].initial) {
    network.parameters.push_back(at::zeros({members, layer.inputs, layer.outputs}, options).requires_grad_());
    network.parameters.push_back(at::zeros({members, 1, layer.outputs}, options).requires_grad_());
  }
  const auto model = std::make_shared<Model>(std::move(network), training, options);
  const int batch = training.batch_rows(data.train_rows);
  model->batches = {at::zeros({members, batch, data.x.width}, options),
                    at::zeros({members, batch, data.y.width}, options)};
  Team team;
  for (const TeamMember& member : joining) team.push_back(std::make_unique<PlainCritic>(model, member));
  return team;
}

}  // namespace infodim
