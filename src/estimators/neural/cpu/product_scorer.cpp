// The separable critic's score x . y, to which the augmented critic adds a quadratic form of each side.
#include "estimators/neural/cpu/tuned_scorer.hpp"
#include "kernels/cpu/products.hpp"

namespace infodim {
namespace {

using namespace kernels::cpu;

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

std::unique_ptr<TunedScorer> make_product_scorer(const Architecture& architecture, std::vector<Parameter>& parameters,
                                                 int rows, int strip_rows) {
  if (architecture.critic == CriticKind::augmented) parameters.resize(2, {architecture.kz, architecture.kz});
  return std::make_unique<ProductScorer>(architecture.kz, parameters, rows, strip_rows);
}

}  // namespace infodim
