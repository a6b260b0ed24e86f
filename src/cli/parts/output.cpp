#include "cli/parts/output.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <ranges>

#include "base/error.hpp"
#include "files/array.hpp"
#include "store/descriptor.hpp"

namespace infodim::cli {
namespace {

namespace fs = std::filesystem;

const std::string record_name = ".infodim-outputs", stage_prefix = ".infodim-unfinished-";

std::string checksum_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  uLong sum = 0;
  for (std::vector<char> block(1 << 16); file.read(block.data(), std::ssize(block)).gcount() > 0;)
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(block.data()), file.gcount());
  return fmt::format("{}-{:08x}", file_size(path), sum);
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  const fs::path way = fs::weakly_canonical(fs::absolute(path)).lexically_relative(fs::canonical(folder));
  return *way.begin() != "..";
}

/// A killed command leaves its stage behind. A recent one may belong to a command that still runs.
void remove_abandoned_stages(const fs::path& folder) {
  const auto day_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(stage_prefix) && entry.last_write_time(ignored) < day_ago)
      fs::remove_all(entry, ignored);
  }
}

void move_all_or_none(const std::vector<std::pair<fs::path, fs::path>>& moves) {
  size_t done = 0;
  try {
    for (; done < moves.size(); ++done) fs::rename(moves[done].first, moves[done].second);
  } catch (const fs::filesystem_error&) {
    for (const auto& [from, to] : moves | std::views::take(done) | std::views::reverse) fs::rename(to, from);
    throw;
  }
}

std::runtime_error cannot_write(const fs::path& path, const std::string& cause) {
  return std::runtime_error(fmt::format("cannot write {}: {}. No file was changed", path.string(), cause));
}

/// A link to an earlier output stays a link.
fs::path file_at(const fs::path& path) {
  if (!path.has_filename() || is_directory(path))
    throw BadInput(fmt::format("'{}' names a folder or nothing; name a file to write", path.string()));
  return is_symlink(path) && is_regular_file(path) ? canonical(path) : path;
}

}  // namespace

Output::Output(std::string command, fs::path folder, const Names& expected, const Names& inputs, Scope scope)
    : command_(std::move(command)), folder_(folder.empty() ? "." : std::move(folder)), scope_(scope) {
  for (const std::string& name : inputs) {
    const fs::path& input = inputs_.emplace_back(ArrayName::file_in(name));
    if (scope == Scope::whole_folder && is_directory(input) && lies_in(folder_, input)) {
      throw BadInput(fmt::format("{} lies in the input {}, whose frames the figures would join; name another folder",
                                 folder_.string(), name));
    }
  }
  std::error_code error;
  made_folder_ = fs::create_directories(folder_, error);
  if (!error && access(folder_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw BadInput(fmt::format("{}: {}; name a folder that you may write to", folder_.string(), error.message()));
  to_replace(expected, read_record(folder_));
}

Output::~Output() {
  open_files_.clear();
  std::error_code ignored;
  if (!stage_.empty()) fs::remove_all(stage_, ignored);
  if (made_folder_) fs::remove(folder_, ignored);  // That fails unless it is empty.
}

const fs::path& Output::stage() {
  if (!stage_.empty()) return stage_;
  fs::create_directories(folder_);
  remove_abandoned_stages(folder_);
  std::string path = folder_ / (stage_prefix + "XXXXXX");
  if (!mkdtemp(path.data())) throw cannot_write(folder_, std::strerror(errno));
  return stage_ = path;
}

std::ostream& Output::open(const std::string& name) {
  return open_files_[name] = std::ofstream(stage() / name, std::ios::binary);
}

void Output::close(const std::string& name) {
  const auto file = open_files_.extract(name);
  file.mapped().close();
  if (!file.mapped()) throw cannot_write(folder_ / name, std::strerror(errno));
}

void Output::write(const std::string& name, const std::string& bytes) {
  open(name) << bytes;
  close(name);
}

Output::Record Output::read_record(const fs::path& folder) {
  Record record;
  std::ifstream file(folder / record_name);
  for (std::string command, checksum, name; file >> command >> checksum >> std::quoted(name);) {
    if (fs::path(name).filename() == name) record[name] = {command, checksum};
  }
  return record;
}

bool Output::is_own(const std::string& name, const Record& record) const {
  const fs::file_status status = fs::symlink_status(folder_ / name);
  const bool is_protected = (status.permissions() & fs::perms::owner_write) == fs::perms::none;
  if (!is_regular_file(status) || is_protected) return false;
  if (fs::is_empty(folder_ / name)) return true;  // As mktemp makes one.
  const auto written = record.find(name);
  return written != record.end() && written->second.command == command_ &&
         written->second.checksum == checksum_of(folder_ / name);
}

/// The files that must give way to these. Throws BadInput if one may not.
Output::Names Output::to_replace(const Names& names, const Record& record) const {
  Names old;
  std::ranges::copy_if(names, std::back_inserter(old),
                       [&](const std::string& name) { return exists(fs::symlink_status(folder_ / name)); });
  const auto refusal = [&](const std::string& name, const std::string& why) {
    return BadInput(fmt::format("{} {}. Nothing was written; name another output, or move that file away",
                                (folder_ / name).lexically_normal().string(), why));
  };
  const auto refuse_input = [&](const std::string& name) {
    std::error_code ignored;
    if (std::ranges::any_of(inputs_, [&](const fs::path& input) { return equivalent(input, folder_ / name, ignored); }))
      throw refusal(name, "is an input, and would be replaced");
  };
  for (const std::string& name : old) {
    refuse_input(name);
    if (is_own(name, record)) continue;
    if (!record.contains(name)) throw refusal(name, "exists, and there is no record that this command wrote it");
    if (record.at(name).command != command_) throw refusal(name, "was written by infodim " + record.at(name).command);
    throw refusal(name, "has been changed or protected since this command wrote it");
  }
  for (const auto& [name, written] : record) {
    if (scope_ != Scope::whole_folder || written.command != command_) continue;
    if (std::ranges::count(names, name) > 0 || !is_own(name, record)) continue;
    refuse_input(name);
    old.push_back(name);
  }
  return old;
}

void Output::commit() try {
  while (!open_files_.empty()) close(std::string(open_files_.begin()->first));
  Names names;
  Record added;
  for (const fs::directory_entry& file : fs::directory_iterator(stage())) {
    Descriptor(file.path(), O_RDWR).sync();  // A network's file system may report a full disk only now.
    added[names.emplace_back(file.path().filename())] = {command_, checksum_of(file.path())};
  }

  // Other commands may write to this folder at the same time. Where there are no locks, one may lose its record.
  const Descriptor folder(folder_, O_RDONLY);
  flock(folder.number(), LOCK_EX);
  Record record = read_record(folder_);
  std::vector<std::pair<fs::path, fs::path>> moves;
  const fs::path replaced = stage_ / ".replaced";
  fs::create_directory(replaced);
  for (const std::string& name : to_replace(names, record)) {
    moves.emplace_back(folder_ / name, replaced / name);
    record.erase(name);
  }
  std::erase_if(record, [&](const auto& entry) { return !exists(fs::symlink_status(folder_ / entry.first)); });
  record.merge(added);
  std::ostream& lines = open(record_name);
  for (const auto& [name, written] : record)
    lines << written.command << ' ' << written.checksum << ' ' << std::quoted(name) << '\n';
  close(record_name);
  names.push_back(record_name);
  for (const std::string& name : names) moves.emplace_back(stage_ / name, folder_ / name);
  move_all_or_none(moves);
} catch (const std::system_error& error) {
  throw cannot_write(folder_, error.code().message());
}

OutputFile::OutputFile(std::string command, const fs::path& path, const Output::Names& inputs)
    : path_(file_at(path)),
      output_(std::move(command), path_.parent_path(), {path_.filename()}, inputs, Output::Scope::new_files) {}

std::string writer_of(const fs::path& file) { return Output::read_record(file.parent_path())[file.filename()].command; }

Output::Names inputs_of(const Arguments& arguments) {
  Output::Names inputs = arguments.files;
  for (const char* flag : {"given", "colour", "statistic"}) {
    if (arguments.has(flag)) inputs.push_back(arguments.get(flag));
  }
  return inputs;
}

}  // namespace infodim::cli
