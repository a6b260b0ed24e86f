// One trial, or one task, computed at once. A failure is thrown.
#pragma once

#include "estimators/neural/estimate.hpp"
#include "estimators/neural/libtorch_module.hpp"
#include "experiment/method.hpp"

namespace infodim::testing {

inline GroupSettings settings_for(const Dataset& data, const Architecture& architecture, const Training& training) {
  return {{data.x.rows, data.x.width, data.y.width, data.x.binary()}, data.train_rows, architecture, training};
}

/// A team of one.
inline std::unique_ptr<Critic> make_plain_critic(const Dataset& data, const Architecture& architecture,
                                                 const Training& training, const Weights& initial, const Device& device,
                                                 Precision precision) {
  const TeamMember member{&data, initial};
  return std::move(libtorch().make_plain_team({&member, 1}, architecture, training, device, precision).front());
}

inline Receiver keep_in(Estimate& kept) {
  return [&](size_t /*trial*/, Estimate estimate, const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
    kept = std::move(estimate);
  };
}

inline Estimate estimate_on_cpu(const Dataset& data, const Architecture& architecture, const Training& training) {
  Estimate estimate;
  estimate_each(settings_for(data, architecture, training), {.draw = [&](size_t) { return data; }}, {},
                keep_in(estimate));
  return estimate;
}

inline Record run_task(const Values& task, const Device& device = {}) {
  Record row;
  method_of(task).run_together({&task, 1}, device, [&](size_t, Record results, const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
    row = std::move(results);
  });
  return row;
}

}  // namespace infodim::testing
