// `method: none`: the source's observables alone.
#include "data/source.hpp"
#include "experiment/method.hpp"

namespace infodim {

Method none_method() {
  return {.name = "none",
          .help = "Estimates nothing, and stores the source's observables alone.",
          .revision = 1,
          .uses_views = false,
          .needs =
              [](const Values& task) {
                const Source& source = source_of(task);
                const Shape shape = source.shape(task);
                return Needs{source.seconds(task), source.observe ? 16.0 * shape.rows : shape.bytes()};
              },
          .run =
              [](const Values& task, const Device& device) {
                const Source& source = source_of(task);
                return Record{source.observe ? source.observe(task, device) : source.draw(task, 0, device).observables};
              }};
}

}  // namespace infodim
