// An array of numbers in a user's file, of any format, read a part at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "files/header.hpp"

namespace infodim {

inline constexpr size_t most_array_axes = 5, most_array_values = size_t{1} << 35;

struct Array {
  std::vector<size_t> shape;
  bool column_major = false;
  /// The next values in the file's order, at least one, until size() are read. They last until the next call.
  std::function<std::span<const double>()> next;

  std::vector<std::string> notes;          ///< On what the file holds beyond or short of these values.
  std::vector<std::string> column_labels;  ///< "'CA1'", or "3"; empty if the format has no names.

  std::vector<int> trial_starts;  ///< The first sample of each trial, if the file gives them their own lengths.
  bool is_binned = false;         ///< Whether its rows are bins of time.

  // Of delimited text only, in which a missing cell is NaN.
  std::vector<size_t> lines;   ///< Of each row.
  std::vector<size_t> breaks;  ///< The rows that follow a blank line or a comment.
  bool skips_words = false;

  size_t size() const;
  /// Visits all values in runs. Those of a run have the row-major indices first_index, first_index + step, ...
  void read(const std::function<void(size_t first_index, size_t step, std::span<const double> run)>& visit) const;
  /// All of them, in row-major order.
  std::vector<double> values() const;
};

/// A path, or PATH:ARRAY in a file of several, or either with :a,b*,3-17 for some columns. The extension gives the
/// format.
struct ArrayName {
  /// Throws BadInput if there is no such file.
  explicit ArrayName(const std::string& name);
  /// Empty if there is none.
  static std::filesystem::path file_in(const std::string& name);

  std::filesystem::path path;
  std::string part;

  std::string extension() const;  ///< In lower case.
  bool is_text() const;
  std::vector<std::string> words() const;  ///< Empty unless it is an array of texts.
  std::vector<std::string> columns() const;
};

/// What a file cannot say itself.
struct Opening {
  Header header = Header::automatic;
  double bin = 0;  ///< Seconds, in which spikes are counted.
  bool ignore_trials = false;
  bool transposed = false;   ///< Whether samples run along the last axis, where trials are joined.
  bool are_samples = false;  ///< Whether rows are, so that a text's column may count or time them.
};

/// `name` is an ArrayName. Throws BadInput, and so may next().
Array open_array(const std::string& name, const Opening& opening = {});

/// Of values that are in memory.
Array array_of(std::vector<size_t> shape, bool column_major, std::vector<double> values);

/// "4000 × 79"
std::string describe_shape(std::span<const size_t> shape);

// For the formats, each in a file of its own. Their messages and notes leave out the path.

/// Throws BadInput past the limits, or if there are no values.
void check_shape(std::span<const size_t> shape);

/// The place of `wanted` among a file's arrays, or of the only one if it is empty. Throws BadInput with their names.
size_t choose_array(const std::vector<std::string>& names, const std::string& wanted);

Array open_npy(const std::filesystem::path& path, const std::string& wanted);
Array open_npz(const std::filesystem::path& path, const std::string& wanted);
Array open_hdf5(const std::filesystem::path& path, const std::string& wanted);
Array open_mat(const std::filesystem::path& path, const std::string& wanted, const Opening& opening);
Array open_nwb(const std::filesystem::path& path, const std::string& wanted, const Opening& opening);

// These are empty unless it is an array of texts, with one axis.
std::vector<std::string> npy_words(const std::filesystem::path& path);
std::vector<std::string> hdf5_words(const std::filesystem::path& path, const std::string& wanted);

/// Keeps these columns, in the file's order: names, patterns with * and ?, numbers from 1, or ranges such as 3-17.
Array with_columns(Array array, const std::vector<std::string>& wanted);

}  // namespace infodim
