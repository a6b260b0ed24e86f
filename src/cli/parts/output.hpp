// The one rule for all that a command writes, apart from stores: it replaces only files that it wrote itself and that
// nobody has changed since, all of them or none, and never an input. A hidden record in each folder tells which.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace infodim::cli {

/// Files gather in a hidden folder, and take their places at commit(). Without that, nothing changes.
class Output {
 public:
  using Names = std::vector<std::string>;

  /// Under `whole_folder`, the command's earlier files go even if no new ones take their names, since they would pass
  /// for this run's.
  enum class Scope { whole_folder, new_files };

  /// Throws BadInput if the rule forbids one of the `expected` names, so make it before any long work. Other names may
  /// be written too, and are checked at commit(). An input is an ArrayName, or a folder.
  Output(std::string command, std::filesystem::path folder, const Names& expected, const Names& inputs,
         Scope scope = Scope::whole_folder);
  Output(const Output&) = delete;
  ~Output();

  void write(const std::string& name, const std::string& bytes);
  /// For a large file. It stays open until commit(), which reports any failure.
  std::ostream& open(const std::string& name);
  /// Where another program may put files.
  const std::filesystem::path& stage();

  void commit();

 private:
  struct Written {
    std::string command, checksum;
  };
  using Record = std::map<std::string, Written>;

  friend std::string writer_of(const std::filesystem::path& file);
  static Record read_record(const std::filesystem::path& folder);

  bool is_own(const std::string& name, const Record& record) const;
  Names to_replace(const Names& names, const Record& record) const;
  void close(const std::string& name);

  std::string command_;
  std::filesystem::path folder_, stage_;
  std::vector<std::filesystem::path> inputs_;
  Scope scope_;
  bool made_folder_ = false;
  std::map<std::string, std::ofstream> open_files_;
};

/// The output of a command that writes a single file.
class OutputFile {
 public:
  OutputFile(std::string command, const std::filesystem::path& path, const Output::Names& inputs);

  std::ostream& open() { return output_.open(path_.filename()); }
  void commit() { output_.commit(); }

 private:
  std::filesystem::path path_;
  Output output_;
};

/// The command that wrote this file; empty if none is on record.
std::string writer_of(const std::filesystem::path& file);

/// The command's files, and those that its flags name.
Output::Names inputs_of(const Arguments& arguments);

}  // namespace infodim::cli
