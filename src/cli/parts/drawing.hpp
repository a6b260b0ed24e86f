// Hands a JSON bundle to the Python package, which draws it.
#pragma once

#include <filesystem>

#include "cli/command.hpp"
#include "scaling/output.hpp"

namespace infodim::cli {

/// With its parents. Throws BadInput if it cannot be made.
void make_output_folder(const std::filesystem::path& folder);

void write_text(const std::filesystem::path& path, const std::string& text);

/// Leaves the bundle in the folder as bundle.json, beside its figures.
void draw(const scaling::Json& bundle, const std::filesystem::path& folder,
          const std::vector<std::string>& styles = {});

void add_style_flag(po::options_description& options);

std::vector<std::string> style_flag(const Arguments& arguments);

}  // namespace infodim::cli
