// The tuned critics' scores, and their gradients.
#include "estimators/neural/cpu/tuned_critic.hpp"
#include "kernels/cpu/head.hpp"
#include "kernels/cpu/products.hpp"

namespace infodim {
namespace {

using namespace kernels::cpu;

/// An MLP with one hidden layer, of which each side computes its half.
class HybridScorer final : public TunedScorer {
 public:
  HybridScorer(const Architecture& architecture, std::span<Parameter> parameters, int rows, int strip_rows)
      : hidden_(parameters.first<2>()),
        hidden_bias_(parameters[2]),
        output_(parameters[3]),
        output_bias_(parameters[4]),
        halves_(sides(rows, architecture.head_width)),
        half_deltas_(sides(strip_rows, architecture.head_width)),
        columns_(rows, architecture.head_width),
        zeros_(1, architecture.head_width),
        transposed_(architecture.head_width, architecture.kz),
        output_terms_(strip_rows, architecture.head_width),
        offset_gradient_(1, 1) {
    if (architecture.layer_norm) norm_.emplace(rows, architecture.head_width, strip_rows);
  }

  void prepare(const Sides& embeddings, int n) override {
    embeddings_ = &embeddings;
    n_ = n;
    dense_forward(embeddings[0], hidden_[0].value, hidden_bias_.value, Activation::none, n, halves_[0]);
    dense_forward(embeddings[1], hidden_[1].value, zeros_, Activation::none, n, halves_[1]);
    if (norm_) norm_->prepare(halves_, n);
    prepare_columns(halves_[1], output_.value, norm_ ? 0 : output_bias_.value(0, 0), n, columns_);
  }

  void score(int first, int last, Matrix& strip) override {
    head_scores(halves_[0], columns_, output_.value, first, last, n_, strip);
    if (norm_) norm_->normalise(halves_, first, last, output_bias_.value(0, 0), strip);
  }

  void learn(Loss& loss, AdamStep step, Sides& deltas) override {
    sum_gradient(loss, n_);
    if (!has_ceiling(loss.objective)) learn_offset(loss, step);  // It cancels in InfoNCE.
    if (norm_) {
      norm_->undo(loss.scores);
      sum_gradient(loss, n_);
    }
    head_backward(halves_[0], halves_[1], output_.value, n_, loss, half_deltas_[0], half_deltas_[1], output_terms_);
    if (norm_) norm_->backward(halves_, half_deltas_);
    bias_learn(output_terms_, n_, step, output_);
    bias_learn(half_deltas_[0], n_, step, hidden_bias_);
    for (const int side : {0, 1}) {
      learn_layer((*embeddings_)[side], Activation::none, half_deltas_[side], n_, step, hidden_[side], transposed_,
                  deltas[side]);
    }
  }

 private:
  void learn_offset(const Loss& loss, AdamStep step) {
    offset_gradient_(0, 0) = 0;
    for (int i = 0; i < n_; ++i) offset_gradient_(0, 0) += loss.row_sums(0, i);
    bias_learn(offset_gradient_, 1, step, output_bias_);
  }

  std::span<Parameter, 2> hidden_;
  Parameter &hidden_bias_, &output_, &output_bias_;
  const Sides* embeddings_ = nullptr;
  int n_ = 0;
  Sides halves_, half_deltas_;
  HeadColumns columns_;
  std::optional<PairNorm> norm_;
  Matrix zeros_, transposed_, output_terms_, offset_gradient_;
};

/// The separable critic's score x . y, to which the augmented critic adds a quadratic form of each side.
class ProductScorer final : public TunedScorer {
 public:
  ProductScorer(int kz, std::span<Parameter> forms, int rows, int strip_rows)
      : kz_(kz),
        forms_(forms),
        products_(rows, kz, strip_rows),
        images_(sides(rows, kz)),
        terms_(2, rows),
        zeros_(1, kz),
        transposed_(kz, kz),
        image_delta_(strip_rows, kz),
        form_delta_(strip_rows, kz) {}

  void prepare(const Sides& embeddings, int n) override {
    embeddings_ = &embeddings;
    n_ = n;
    products_.prepare(embeddings[1], n);
    for (size_t side = 0; side < forms_.size(); ++side) {
      dense_forward(embeddings[side], forms_[side].value, zeros_, Activation::none, n, images_[side]);
      for (int i = 0; i < n; ++i) terms_(side, i) = 0;
      Matrix::for_each(n, kz_, [&](int i, int k) { terms_(side, i) += images_[side](i, k) * embeddings[side](i, k); });
    }
  }

  void score(int first, int last, Matrix& strip) override {
    products_.strip((*embeddings_)[0], first, last, strip);
    if (forms_.empty()) return;
    Matrix::for_each(last - first, n_, [&](int r, int j) { strip(r, j) += terms_(0, first + r) + terms_(1, j); });
  }

  void learn(Loss& loss, AdamStep step, Sides& deltas) override {
    products_.backward(loss.scores, (*embeddings_)[0], (*embeddings_)[1], n_, deltas[0], deltas[1]);
    if (!forms_.empty()) sum_gradient(loss, n_);
    for (size_t side = 0; side < forms_.size(); ++side) {
      const Matrix &own = (*embeddings_)[side], &sums = side == 0 ? loss.row_sums : loss.column_sums;
      Matrix::for_each(n_, kz_, [&](int i, int k) { image_delta_(i, k) = sums(0, i) * own(i, k); });
      learn_layer(own, Activation::none, image_delta_, n_, step, forms_[side], transposed_, form_delta_);
      Matrix::for_each(
          n_, kz_, [&](int i, int k) { deltas[side](i, k) += form_delta_(i, k) + sums(0, i) * images_[side](i, k); });
    }
  }

 private:
  int kz_, n_ = 0;
  std::span<Parameter> forms_;
  const Sides* embeddings_ = nullptr;
  Products products_;
  Sides images_;  ///< Each embedding times its form's matrix.
  Matrix terms_;  ///< The forms' values, a row for each side.
  Matrix zeros_, transposed_, image_delta_, form_delta_;
};

}  // namespace

std::unique_ptr<TunedScorer> make_scorer(const Architecture& architecture, std::vector<Parameter>& parameters, int rows,
                                         int strip_rows) {
  const int kz = architecture.kz, hidden = architecture.head_width;
  if (architecture.critic == CriticKind::augmented) parameters.resize(2, {kz, kz});
  if (architecture.critic != CriticKind::hybrid)
    return std::make_unique<ProductScorer>(kz, parameters, rows, strip_rows);
  if (parameters.empty()) parameters = {{kz, hidden}, {kz, hidden}, {1, hidden}, {1, hidden}, {1, 1}};
  return std::make_unique<HybridScorer>(architecture, parameters, rows, strip_rows);
}

}  // namespace infodim
