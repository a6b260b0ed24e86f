#include "cli/parts/job_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <sstream>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/process.hpp"

namespace infodim::cli {
namespace {

/// Slurm's sizes are in MiB unless they have a unit. 0 if there is none, which also asks for all of a node.
double asked_bytes(const BatchJob& job) {
  std::istringstream size(job.directives.contains("mem") ? job.directives.at("mem") : "");
  double number = 0;
  char unit = 'M';
  size >> number >> unit;
  const size_t power = std::string_view("KMGT").find(unit);
  return number * std::pow(1024, power == std::string_view::npos ? 2 : power + 1);
}

/// This machine's memory, if Slurm does not say.
double largest_node_bytes(const BatchJob& job) {
  std::vector<std::string> words = {"sinfo", "--noheader", "--Node", "--format=%m"};
  if (job.directives.contains("partition")) words.push_back("--partition=" + job.directives.at("partition"));
  std::istringstream sizes(run_program(words).output);
  double largest_mib = 0;
  for (double mib = 0; sizes >> mib;) largest_mib = std::max(largest_mib, mib);
  return largest_mib > 1 ? largest_mib * 0x1p20 : node_memory_bytes();  // A site that counts no memory says 1.
}

}  // namespace

void check_setup(const BatchJob& job) {
  const auto parses = [](const std::string& lines) {
    // The braces catch a final backslash or here-document, which would swallow the lines that follow.
    return run_program({"bash", "-n", "-c", "{ :\n" + lines + "\n}"}).status == 0;
  };
  if (job.setup.empty() || parses(fmt::to_string(fmt::join(job.setup, "\n")))) return;
  const auto line = std::ranges::find_if_not(job.setup, parses);
  throw BadInput(fmt::format("setup cannot be `{:.200}`, which the shell cannot parse; close its quotes and brackets",
                             line == job.setup.end() ? job.setup.back() : *line));
}

void check_memory(const BatchJob& job, const std::vector<PendingTask>& tasks) {
  const auto bytes = [](const PendingTask& pending) { return pending.task.point->bytes; };
  const auto largest = std::ranges::max_element(tasks, {}, bytes);
  const double asked = asked_bytes(job), room = asked > 0 ? asked : largest_node_bytes(job);
  if (largest == tasks.end() || bytes(*largest) <= room) return;
  throw BadInput(fmt::format("the task {} needs about {}, and {} {}; lower N or L, or give a --mem that the nodes have",
                             to_text(largest->task.point->distinct()), readable_size(bytes(*largest)),
                             asked > 0 ? "--mem is" : "the largest node has", readable_size(room)));
}

}  // namespace infodim::cli
