// What `estimate -o` and `apply` write.
#pragma once

#include "cli/parts/output.hpp"
#include "scaling/output.hpp"
#include "verdict/answer.hpp"
#include "verdict/encoder.hpp"

namespace infodim::cli {

/// Each a .npy file with a row for each of the recording's: that of the sample which begins there, or NaN. The starts
/// ascend. Either file may be null.
void write_embedding(const verdict::Encoder& encoder, const std::shared_ptr<const Recording>& recording,
                     std::span<const int> starts, std::ostream* axes_file, std::ostream* coordinates_file);

/// All that `estimate -o` may write.
Output::Names estimate_file_names(bool has_figures);

/// The encoders, the embeddings, the coordinates and the rows that trained them. Returns what the figures need beyond
/// the JSON. `colour` has a row for each of X's, and may be null.
scaling::Json write_encodings(const verdict::Answer& answer, const Recording* colour, Output& output);

}  // namespace infodim::cli
