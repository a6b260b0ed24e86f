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

}  // namespace

Network::Network(const SliceShape& shape, const Settings& settings, Key origin)
    : shape_(shape),
      size_(settings.kz),
      unshifted_(shape.columns()),
      batch_rows_(settings.batch),
      batch_{.rows = settings.batch,
             .width = shape.columns(),
             .formed = [this](size_t row, float* to) { read_pick(row, to); }},
      encoder_({&batch_}, architecture_of(settings), settings.batch) {
  std::iota(batch_rows_.begin(), batch_rows_.end(), 0);
  const std::vector<Parameter*> parameters = encoder_.parameters();
  auto parameter = parameters.begin();
  for (const LayerWeights& layer : initial_weights(architecture_of(settings), batch_.width, batch_.width, origin)) {
    (*parameter++)->value.read_from(layer.weights.data());
    (*parameter++)->value.read_from(layer.bias.data());
  }
}

void Network::read_pick(size_t index, float* to) {
  const auto [row, shift] = picks_[index];
  if (shift == 0) return slices_->read(row, to);
  slices_->read(row, unshifted_.data());
  const int line = shape_.side * shape_.channels, lines = shape_.sites / shape_.side;
  for (int i = 0; i < lines; ++i) {
    const float* from = &unshifted_[(i + shift / shape_.side) % lines * line];
    to = std::rotate_copy(from, from + shift % shape_.side * shape_.channels, from + line, to);
  }
}

Features Network::embed(const View& slices, std::span<const Pick> picks) {
  Features embeddings(picks.size(), size_);
  slices_ = &slices;
  for (size_t first = 0; first < picks.size(); first += picks_.size()) {
    throw_if_interrupted();
    picks_ = picks.subspan(first, std::min(batch_rows_.size(), picks.size() - first));
    const auto output = encoder_.embed(std::span(batch_rows_).first(picks_.size())).panels();
    Matrix::for_each(picks_.size(), size_,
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
