// Keeps recordings in memory, so that the tasks which share a file read it once.
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <deque>
#include <map>
#include <mutex>

#include "data/recordings/prepare.hpp"

namespace infodim {
namespace {

constexpr double most_kept_bytes = 512e6;

std::string hash_of(const Recording& recording) {
  using Hasher = boost::uuids::name_generator_sha1;
  boost::uuids::uuid hash = Hasher(boost::uuids::ns::oid())(recording.describe());
  hash = Hasher(hash)(recording.values.data(), sizeof(float) * recording.values.size());
  for (size_t row = 0; row < recording.incomplete.size(); ++row) {
    if (recording.incomplete[row]) hash = Hasher(hash)(&row, sizeof row);
  }
  // It decides which bins of two files are paired.
  if (std::abs(recording.start_time) > 0) hash = Hasher(hash)(&recording.start_time, sizeof recording.start_time);
  return to_string(Hasher(hash)(recording.greys.data(), recording.greys.size())).substr(0, 13);
}

double bytes_of(const Recording& recording) { return sizeof(float) * recording.values.size() + recording.greys.size(); }

struct Known {
  std::mutex reading;
  std::weak_ptr<const Recording> recording;
  std::string hash;
};

}  // namespace

std::pair<std::shared_ptr<const Recording>, std::string> read_once(const std::string& name, const Reading& reading) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, Reading>, Known> known;
  static std::deque<std::shared_ptr<const Recording>> latest;
  static double latest_bytes = 0;

  std::unique_lock lock(mutex);
  Known& own = known[{name, reading}];
  lock.unlock();
  const std::scoped_lock one_reader(own.reading);
  if (auto kept = own.recording.lock()) return {kept, own.hash};
  const auto recording = std::make_shared<const Recording>(read_recording(name, reading));
  own.recording = recording;
  own.hash = hash_of(*recording);

  lock.lock();
  latest.push_back(recording);
  for (latest_bytes += bytes_of(*recording); latest.size() > 2 && latest_bytes > most_kept_bytes; latest.pop_front())
    latest_bytes -= bytes_of(*latest.front());
  return {recording, own.hash};
}

}  // namespace infodim
