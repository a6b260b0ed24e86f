// The units and the time series of a Neurodata Without Borders file, in the bins of its trials.
#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <highfive/H5File.hpp>
#include <highfive/H5Utility.hpp>
#include <set>

#include "base/error.hpp"
#include "base/hdf5_lock.hpp"
#include "base/value.hpp"
#include "files/bins.hpp"
#include "files/recording.hpp"

namespace infodim {
namespace {

class Session {
 public:
  Session(const std::filesystem::path& path, const Opening& opening)
      : path_(path), opening_(opening), file_(path.string()) {}

  bool has(const std::string& name) const {
    // The library wants every group on the way to exist.
    const size_t slash = name.rfind('/');
    if (slash == std::string::npos) return !name.empty() && file_.exist(name);
    const std::string group = name.substr(0, slash);
    return has(group) && file_.getObjectType(group) == HighFive::ObjectType::Group && file_.exist(name);
  }

  /// `choice` is empty, or COLUMN=VALUE.
  Array units(const std::string& table, const std::string& choice) const {
    std::vector<std::vector<double>> all = spikes(table), kept;
    const std::vector<std::string> ids = texts(table + "/id"),
                                   cells =
                                       choice.empty() ? ids : texts(table + "/" + choice.substr(0, choice.find('=')));
    if (ids.size() != all.size() || cells.size() != all.size())
      throw BadInput("choose units by a column with one value for each");
    const std::string value = choice.substr(choice.find('=') + 1);
    std::vector<std::string> labels;
    for (size_t unit = 0; unit < all.size(); ++unit) {
      if (!choice.empty() && cells[unit] != value) continue;
      kept.push_back(std::move(all[unit]));
      labels.push_back("'unit " + ids[unit] + "'");
    }
    const std::set known(cells.begin(), cells.end());
    if (kept.empty())
      throw BadInput(
          fmt::format("no unit has {}; {:.400}", choice, suggest(value, std::vector(known.begin(), known.end()))));
    Array array = bins().counts(std::move(kept));
    array.column_labels = labels;
    return array;
  }

  Array series(const std::string& group) const {
    Array data = open_hdf5(path_, group + "/data");
    if (opening_.bin == 0) return data;
    std::vector<double> times;
    if (has(group + "/timestamps")) {
      times = numbers(group + "/timestamps");
    } else {
      const HighFive::DataSet start = file_.getDataSet(group + "/starting_time");
      const auto first = start.read<double>(), rate = start.getAttribute("rate").read<double>();
      for (size_t sample = 0; sample < data.shape[0]; ++sample) times.push_back(first + sample / rate);
    }
    if (times.size() != data.shape[0])
      throw BadInput(
          fmt::format("'{}' has {} timestamps for {} samples; save it again", group, times.size(), data.shape[0]));
    check_size(group, 1, 1, sizeof(double) * data.size());
    return (has_trials() || has("units/spike_times") ? bins() : Bins::covering({times}, opening_.bin))
        .means(times, data.values());
  }

 private:
  std::vector<double> numbers(const std::string& name) const { return open_hdf5(path_, name).values(); }

  std::vector<std::string> texts(const std::string& name) const {
    std::vector<std::string> words = hdf5_words(path_, name);
    for (const double value : words.empty() ? numbers(name) : std::vector<double>()) words.push_back(to_text(value));
    return words;
  }

  std::vector<std::vector<double>> spikes(const std::string& table) const {
    const std::vector<double> times = numbers(table + "/spike_times");
    std::vector<std::vector<double>> units;
    for (double first = 0; const double end : numbers(table + "/spike_times_index")) {
      const bool is_in_order = end >= first && end <= times.size();
      if (!is_in_order) throw BadInput("its spike_times_index is damaged; save it again");
      units.emplace_back(times.begin() + static_cast<ptrdiff_t>(first), times.begin() + static_cast<ptrdiff_t>(end));
      first = end;
    }
    return units;
  }

  bool has_trials() const { return !opening_.ignore_trials && has("intervals/trials/start_time"); }

  /// The same for all that is read of one file.
  Bins bins() const {
    if (!has_trials()) return Bins::covering(spikes("units"), opening_.bin);
    return {numbers("intervals/trials/start_time"), numbers("intervals/trials/stop_time"), opening_.bin};
  }

  std::filesystem::path path_;
  Opening opening_;
  HighFive::File file_;
};

}  // namespace

Array open_nwb(const std::filesystem::path& path, const std::string& wanted, const Opening& opening) {
  const auto lock = lock_hdf5();
  const HighFive::SilenceHDF5 silence;
  try {
    const Session session(path, opening);
    const size_t colon = wanted.find('=') == std::string::npos ? std::string::npos : wanted.find(':');
    std::string group = boost::trim_copy_if(wanted.substr(0, colon), [](char letter) { return letter == '/'; });
    if (session.has(group + "/spike_times"))
      return session.units(group, colon == std::string::npos ? "" : wanted.substr(colon + 1));
    if (group.ends_with("/data")) group.resize(group.size() - 5);
    if (session.has(group + "/timestamps") || session.has(group + "/starting_time")) return session.series(group);
  } catch (const HighFive::Exception&) {
    throw BadInput("it is not NWB, is cut short, or is open for writing elsewhere; close it there, or copy it again");
  }
  return open_hdf5(path, wanted);
}

}  // namespace infodim
