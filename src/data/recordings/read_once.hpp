// Keeps recordings in memory, so that the tasks which share a file read it once.
#pragma once

#include <memory>

#include "files/recording.hpp"

namespace infodim {

struct HashedRecording {
  std::shared_ptr<const Recording> recording;
  std::string hash;  ///< Of its shape and values.
};

/// As read_recording(), on any thread. A recording is kept while it is in use, and while it is one of the latest two,
/// or among the latest 512 MB.
HashedRecording read_once(const std::string& name, const Reading& reading);

}  // namespace infodim
