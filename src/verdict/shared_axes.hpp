// Every sample's two embeddings, turned so that column k of the one varies with column k of the other alone.
#pragma once

#include "base/linear_algebra.hpp"
#include "estimators/neural/weights.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {

/// Takes the weights of the study's first trial, and passes on its centred embeddings of the samples that begin at
/// `starts`: a part at a time and in order, strongest axis first.
void embed_on_shared_axes(const Study& study, const Weights& weights, const std::vector<int>& starts,
                          const std::function<void(const RowMajor<float>& x, const RowMajor<float>& y)>& take);

}  // namespace infodim::verdict
