#include "cli/parts/batch_script.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "cli/parts/shell.hpp"

namespace infodim::cli {

std::string sbatch_flag(const std::string& name, const std::string& value) {
  return "--" + name + (value.empty() ? "" : "=" + value);
}

std::string fill_template(const std::string& script, BatchJob job) {
  const std::string prefix = "#SBATCH --";
  const auto directive = [&](const std::string& name, const std::string& value) {
    return "#SBATCH " + sbatch_flag(name, value) + "\n";
  };
  std::string filled;
  bool among_directives = false;
  std::istringstream lines(script);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("## ")) continue;  // Advice for those who edit the template by hand.
    if (line.starts_with(prefix)) {
      among_directives = true;
      const auto own = job.directives.extract(line.substr(prefix.size(), line.find('=') - prefix.size()));
      filled += own ? directive(own.key(), own.mapped()) : line + "\n";
      continue;
    }
    if (std::exchange(among_directives, false)) {
      for (const auto& [name, value] : job.directives) filled += directive(name, value);
    }
    if (line.starts_with("launcher=")) {
      for (const std::string& setup : job.setup) filled += setup + "\n";
      line = "launcher=" + shell_word(job.launcher);
    } else if (line.starts_with("infodim=")) {
      line = fmt::format("infodim={}\nset --", shell_word(job.program));
      for (const std::string& word : job.arguments) line += " " + shell_word(word);
      line += job.shell_arguments;
    }
    filled += line + "\n";
  }
  return filled;
}

}  // namespace infodim::cli
