// The settings of the neural estimator: its architecture, and how it is trained.
#pragma once

#include "base/setting.hpp"

namespace infodim {

enum class CriticKind { hybrid };
enum class Objective { symmetric_infonce };

struct Architecture {
  CriticKind critic = CriticKind::hybrid;
  int kz = 64;
  int depth = 2, width = 128;
  int head_depth = 1, head_width = 64;

  static const Declarations<Architecture>& declared();
};

struct Training {
  Objective objective = Objective::symmetric_infonce;
  double learning_rate = 5e-4;
  int batch = 128;
  int epochs = 100;
  int patience = 20;
  int smooth = 5;
  int eval_batch = 1000;
  bool trace = false;

  static const Declarations<Training>& declared();

  /// A batch is never larger than the training rows.
  int batch_rows(int train_rows) const { return batch < train_rows ? batch : train_rows; }
};

}  // namespace infodim
