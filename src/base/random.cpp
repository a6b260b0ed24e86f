#include "base/random.hpp"

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace infodim {
namespace {

boost::uuids::uuid uuid_of(const Values& values) {
  return boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(to_text(values));
}

}  // namespace

std::string fingerprint(const Values& values) { return boost::uuids::to_string(uuid_of(values)); }

Key origin_of(const Values& values) {
  const boost::uuids::uuid uuid = uuid_of(values);
  Key key;
  for (int i = 0; i < 4; ++i) {  // Bytes 6 and 8 hold the UUID's version, so the key takes the outer ones.
    key = {key.low << 8 | uuid.begin()[i], key.high << 8 | uuid.begin()[12 + i]};
  }
  return key;
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

void Random::shuffle(std::span<int> items) {
  for (size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
}

std::vector<int> Random::permutation(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  shuffle(order);
  return order;
}

}  // namespace infodim
