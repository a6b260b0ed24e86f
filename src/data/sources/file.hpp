// What a task of `source: file` reads, for a method that splits the recordings itself.
#pragma once

#include "data/recordings/prepare.hpp"

namespace infodim {

struct TaskFiles {
  RecordingSettings settings;  ///< With the paths filled in.
  Pairing pairing;
  ReadRecording read;  ///< Throws BadInput if a file has changed since the task was planned.
};

}  // namespace infodim
