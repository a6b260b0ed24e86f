#include "cli/parts/site.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <regex>

#include "experiment/yaml_file.hpp"

namespace infodim::cli {
namespace {

struct SiteKey {
  const char *name, *example;
  const char* pattern;  ///< Nothing that these admit can end an #SBATCH line. Null for shell lines, which are free.
  const char* help;
  bool repeats = false;
};

constexpr const char* word = R"([\w.,:+@/-]+)";
constexpr const char* count = R"([1-9]\d{0,4})";

const std::vector<SiteKey> keys = {
    {"partition", "gpu", word, "Slurm's partition"},
    {"account", "physics", word, "the account to charge"},
    {"time", "04:00:00", R"((\d+-)?\d+(:\d+){0,2})", "the limit on each run of the job, in Slurm's format"},
    {"nodes", "2", count, "how many nodes; 1 by default"},
    {"gpus", "4", R"(([A-Za-z][\w.-]*:)?\d{1,3})", "GPUs on each node, as 4 or h100:4; each gets one worker"},
    {"workers", "32", count, "CPU workers on each node, where there are no GPUs; 8 by default"},
    {"cpus-per-task", "2", count, "cores for each rank"},
    {"mem", "64G", R"(\d+[KMGT]?B?)", "memory on each node"},
    {"launcher", "mpirun", "srun|mpirun", "srun, the default, or mpirun"},
    {"setup", "'module load openmpi'", nullptr, "a shell line to run first; may be repeated", true},
    {"sbatch", "qos=low", R"((--)?[a-z][a-z-]*(=[\w.,:;+@/%&|*=\[\]()-]+)?)",
     "any other sbatch option; may be repeated", true},
};

std::string checked(const SiteKey& key, const std::string& value, const std::string& place) {
  if (!key.pattern || (value.size() < 1000 && std::regex_match(value, std::regex(key.pattern)))) return value;
  throw BadInput(fmt::format("{}{} cannot be '{:.80}'; give a value such as {}", place, key.name, value, key.example));
}

Site read_site_file(const std::string& path) {
  const YamlFile file = read_yaml(path);
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), &SiteKey::name);
  Site site;
  for (const YAML::Node& document : file.documents) {
    if (!document.IsMap() && !document.IsNull()) throw file.error(document, "write lines such as 'partition: gpu'");
    for (const auto& pair : document) {
      std::string name = pair.first.Scalar();
      std::ranges::replace(name, '_', '-');
      const auto key = std::ranges::find(keys, name, &SiteKey::name);
      if (key == keys.end() && file.is_merged(pair.second)) continue;
      if (key == keys.end())
        throw file.error(pair.first, fmt::format("unknown key '{:.80}'; {}", name, suggest(name, names)));
      const auto add = [&](const YAML::Node& value) {
        if (!value.IsScalar()) {
          throw file.error(pair.first,
                           fmt::format("{} needs a value such as {}, quoted if it has a colon", name, key->example));
        }
        site[name].push_back(checked(*key, value.Scalar(), file.place(value) + ": "));
      };
      if (key->repeats && pair.second.IsSequence()) {
        for (const YAML::Node& item : pair.second) add(item);
      } else {
        add(pair.second);
      }
    }
  }
  return site;
}

}  // namespace

void add_site_options(po::options_description& options) {
  options.add_options()("site", po::value<std::string>()->value_name("FILE"),
                        "a YAML file with defaults for the options below; by default $INFODIM_SITE");
  for (const SiteKey& key : keys) {
    options.add_options()(key.name, po::value<std::vector<std::string>>()->value_name(key.example), key.help);
  }
}

Site read_site(const Arguments& arguments) {
  const char* file = arguments.has("site") ? arguments.get("site").c_str() : std::getenv("INFODIM_SITE");
  Site site = file ? read_site_file(file) : Site();
  for (const SiteKey& key : keys) {
    if (!arguments.has(key.name)) continue;
    for (const std::string& value : arguments.get<std::vector<std::string>>(key.name)) {
      site[key.name].push_back(checked(key, value, "--"));
    }
  }
  return site;
}

}  // namespace infodim::cli
