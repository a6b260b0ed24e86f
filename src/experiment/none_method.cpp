// `method: none`: the source's observables alone.
#include "data/source.hpp"
#include "experiment/method.hpp"

namespace infodim {

Method none_method() {
  return {
      .name = "none",
      .help = "Estimates nothing, and stores the source's observables alone.",
      .revision = 1,
      .uses_views = false,
      .needs =
          [](const Values& task) {
            const Source& source = source_of(task);
            return Needs{source.seconds(task), 16.0 * source.shape(task).rows};
          },
      .run = [](const Values& task, const Device& device) { return Record{source_of(task).observe(task, device)}; }};
}

}  // namespace infodim
