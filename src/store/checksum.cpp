#include "store/checksum.hpp"

#include <boost/crc.hpp>
#include <cmath>

namespace infodim {
namespace {

/// The CRC of a name, continued over each cell in turn. What does not apply counts as 0.
class CellSum {
 public:
  explicit CellSum(const std::string& name) { name_.process_bytes(name.data(), name.size()); }

  uint32_t operator()(double number) const { return std::isnan(number) ? 0 : of(&number, sizeof number); }
  uint32_t operator()(const std::string& text) const { return of(text.data(), text.size()); }
  uint32_t operator()(std::span<const double> series) const { return of(series.data(), series.size_bytes()); }

 private:
  uint32_t of(const void* bytes, size_t count) const {
    boost::crc_32_type crc = name_;
    crc.process_bytes(bytes, count);
    return count == 0 ? 0 : crc.checksum();
  }

  boost::crc_32_type name_;
};

}  // namespace

uint32_t checksum(const Record& record, Status status) {
  auto sum = static_cast<uint32_t>(status);
  for (const auto& [name, value] : record.values) sum += std::visit(CellSum(name), value);
  for (const auto& [name, series] : record.series) sum += CellSum(name)(series);
  return sum;
}

std::vector<uint32_t> checksums(const Table& table) {
  std::vector<uint32_t> sums(table.rows());
  for (size_t row = 0; row < sums.size(); ++row) sums[row] = static_cast<uint32_t>(table.status[row]);
  for (const Column& column : table.columns) {
    const CellSum cell(column.about.name);
    for (size_t row = 0; row < sums.size(); ++row) {
      sums[row] += column.is_text() ? cell(column.texts[row]) : cell(column.numbers[row]);
    }
  }
  for (const Pool& pool : table.pools) {
    const CellSum cell(pool.about.name);
    for (size_t row = 0; row < sums.size(); ++row) sums[row] += cell(pool.at(row));
  }
  return sums;
}

}  // namespace infodim
