#include "estimators/neural/evaluation.hpp"

#include <cmath>
#include <numbers>

#include "base/interrupt.hpp"

namespace infodim {

std::vector<Rows> evaluation_blocks(Rows rows, int eval_batch) {
  const int count = (rows.count + eval_batch - 1) / eval_batch;
  std::vector<Rows> blocks;
  for (int i = 0, first = rows.first; i < count; first += blocks[i++].count) {
    blocks.push_back({first, rows.count / count + (i < rows.count % count ? 1 : 0)});
  }
  return blocks;
}

double information_bits(Critic& critic, Rows rows, int eval_batch) {
  double nats = 0;
  for (const Rows block : evaluation_blocks(rows, eval_batch)) {
    throw_if_interrupted();
    nats += critic.information_nats(block) * block.count / rows.count;
  }
  return nats / std::numbers::ln2;
}

double ceiling_bits(Rows rows, int eval_batch) {
  double bits = 0;
  for (const Rows block : evaluation_blocks(rows, eval_batch))
    bits += std::log2(block.count) * block.count / rows.count;
  return bits;
}

}  // namespace infodim
