// What a command provides, and the pieces that commands share. Each command is one file, named after it.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <boost/program_options/variables_map.hpp>
#include <string>
#include <vector>

#include "base/value.hpp"

namespace infodim::cli {

namespace po = boost::program_options;

struct Arguments {
  std::vector<std::string> files;  ///< The words that belong to no option.
  po::variables_map options;

  /// Whether the user gave it.
  bool has(const char* option) const { return options.count(option) > 0 && !options[option].defaulted(); }
  /// Of a flag that takes numbers alone. It is 0 if the flag is absent and has no default.
  double number(const char* option) const { return options.count(option) > 0 ? *parse_number(get(option)) : 0; }

  template <class T = std::string>
  const T& get(const char* option) const {
    return options[option].as<T>();
  }
};

struct Command {
  std::string name;
  std::string usage;    ///< What follows the name.
  std::string summary;  ///< One line.
  size_t fewest_files, most_files;
  /// Every command has --help besides these.
  void (*add_options)(po::options_description& options);
  /// Returns the exit status. A BadInput thrown becomes status 2, and any other exception status 1.
  int (*run)(const Arguments& arguments);
};

}  // namespace infodim::cli
