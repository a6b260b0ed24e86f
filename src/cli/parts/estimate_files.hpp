// What `estimate -o` and `apply` write.
#pragma once

#include "scaling/output.hpp"
#include "verdict/answer.hpp"
#include "verdict/encoder.hpp"

namespace infodim::cli {

/// Each a .npy file with a row for each of the recording's: that of the sample which begins there, or NaN. The starts
/// ascend. A file whose path is empty is not written.
void write_embedding(const verdict::Encoder& encoder, const std::shared_ptr<const Recording>& recording,
                     std::span<const int> starts, const std::filesystem::path& axes_path,
                     const std::filesystem::path& coordinates_path);

/// The encoders, the embeddings, the coordinates and the rows that trained them. Returns what the figures need beyond
/// the JSON. `colour` has a row for each of X's, and may be null.
scaling::Json write_encodings(const verdict::Answer& answer, const Recording* colour,
                              const std::filesystem::path& folder);

}  // namespace infodim::cli
