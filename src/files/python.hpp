// Calls the Python package, which draws, and which turns NWB, MATLAB, frames and spike times into plain arrays.
#pragma once

#include "base/process.hpp"
#include "files/array.hpp"

namespace infodim {

/// Calls a function of the package, such as "infodim.readers:convert". Throws BadInput if a library is missing.
Finished run_python(const std::string& function, const std::vector<std::string>& arguments);

/// `reader` names a module in analysis/infodim/readers/. It reads `text` in the file's place, if that is given. The
/// converted file has no name, so that it vanishes however the program ends.
Array open_converted(const std::string& reader, const ArrayName& name, const Reading& reading,
                     const std::string& text = "");

/// While it lasts, a campaign's master keeps what it converts beside the store, where every node sees it and the user
/// may write. Workers read that, and so need no Python.
class SharedConversions {
 public:
  /// `run` is the same on all ranks.
  SharedConversions(const std::filesystem::path& store, int run, bool is_master);
  SharedConversions(const SharedConversions&) = delete;
  ~SharedConversions();

  /// Those of runs that were killed. The caller holds the store's lock.
  void remove_others() const;

  const std::filesystem::path folder;
  const bool is_master;
};

}  // namespace infodim
