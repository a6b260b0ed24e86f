// Every sample's two embeddings, turned so that column k of the one varies with column k of the other alone.
#pragma once

#include "base/linear_algebra.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {

/// Trains the study's first trial again, on the CPU, and passes on its centred embeddings of the samples that begin at
/// `starts`: a part at a time and in order, strongest axis first.
void embed_on_shared_axes(const Study& study, const std::vector<int>& starts,
                          const std::function<void(const RowMajor<float>& x, const RowMajor<float>& y)>& take);

}  // namespace infodim::verdict
