#include "estimators/modes/network.hpp"

#include <numeric>

#include "base/interrupt.hpp"
#include "estimators/neural/weights.hpp"

namespace infodim::modes {
namespace {

Architecture architecture_of(const Settings& settings) {
  return {.critic = CriticKind::separable,
          .kz = settings.kz,
          .depth = settings.depth,
          .width = settings.width,
          .siamese = true};
}

View empty_batch(const SliceShape& shape, int rows) {
  View batch{rows, shape.columns()};
  if (shape.binary) {
    batch.bits.resize(size_t{1} * rows * batch.words());
  } else {
    batch.reals.resize(size_t{1} * rows * batch.width);
  }
  return batch;
}

}  // namespace

Network::Network(const SliceShape& shape, const Settings& settings, Key origin)
    : shape_(shape),
      size_(settings.kz),
      shapes_(mlp_shapes(shape.columns(), settings.depth, settings.width, settings.kz)),
      batch_rows_(settings.batch),
      batch_(empty_batch(shape, settings.batch)),
      encoder_({&batch_}, architecture_of(settings), settings.batch) {
  std::iota(batch_rows_.begin(), batch_rows_.end(), 0);
  const std::vector<Parameter*> parameters = encoder_.parameters();
  auto parameter = parameters.begin();
  for (const LayerWeights& layer : initial_weights(architecture_of(settings), batch_.width, batch_.width, origin)) {
    (*parameter++)->value.read_from(layer.weights.data());
    (*parameter++)->value.read_from(layer.bias.data());
  }
}

Weights Network::weights() {
  Weights weights = shapes_;
  const std::vector<Parameter*> parameters = encoder_.parameters();
  for (auto parameter = parameters.begin(); LayerWeights& layer : weights) {
    layer.weights.resize(size_t{1} * layer.inputs * layer.outputs);
    layer.bias.resize(layer.outputs);
    (*parameter++)->value.write_to(layer.weights.data(), layer.inputs);
    (*parameter++)->value.write_to(layer.bias.data(), 1);
  }
  return weights;
}

void Network::place(const View& slices, Pick pick, size_t row) {
  const size_t words = batch_.words(), width = batch_.width, source = pick.row;
  if (shape_.binary) std::fill_n(&batch_.bits[row * words], words, 0);
  const auto copy = [&](int from, int count, int to) {
    if (shape_.binary) {
      add_bits(&slices.bits[source * words], from, count, &batch_.bits[row * words], to);
    } else {
      std::copy_n(&slices.reals[source * width + from], count, &batch_.reals[row * width + to]);
    }
  };
  if (pick.shift == 0) return copy(0, batch_.width, 0);
  const int line = shape_.side * shape_.channels, lines = shape_.sites / shape_.side;
  const int turn = pick.shift % shape_.side * shape_.channels;
  for (int i = 0; i < lines; ++i) {
    const int from = (i + pick.shift / shape_.side) % lines * line;
    copy(from + turn, line - turn, i * line);
    copy(from, turn, (i + 1) * line - turn);
  }
}

Features Network::embed(const View& slices, std::span<const Pick> picks) {
  Features embeddings(picks.size(), size_);
  for (size_t first = 0; first < picks.size(); first += batch_rows_.size()) {
    throw_if_interrupted();
    const size_t rows = std::min(batch_rows_.size(), picks.size() - first);
    for (size_t row = 0; row < rows; ++row) place(slices, picks[first + row], row);
    const auto output = encoder_.embed(std::span(batch_rows_).first(rows)).panels();
    Matrix::for_each(rows, size_,
                     [&](int row, int column) { embeddings(first + row, column) = *output.at(row, column); });
  }
  return embeddings;
}

Features Network::embed_lattice(const View& slices, int lattice) {
  std::vector<Pick> picks(shape_.length);
  for (int i = 0; i < shape_.length; ++i) picks[i].row = lattice * shape_.length + i;
  return embed(slices, picks);
}

Moments Network::moments_of(const View& slices, int lattices, int lag) {
  Moments moments(size_);
  for (int lattice = 0; lattice < lattices; ++lattice) moments.add(embed_lattice(slices, lattice), lag);
  return moments;
}

void Network::learn(const Features& gradient, AdamStep step) {
  const auto delta = encoder_.delta().panels();
  Matrix::for_each(gradient.rows(), size_,
                   [&](int row, int column) { *delta.at(row, column) = gradient(row, column); });
  encoder_.learn(step);
}

}  // namespace infodim::modes
