// `run --redo`: the rows that are run again, and whether they come out the same.
#pragma once

#include <filesystem>

#include "campaign/books.hpp"
#include "scaling/filter.hpp"
#include "store/table.hpp"

namespace infodim::cli {

struct Redo {
  Table earlier;               ///< The finished rows that pass the filter, and are the experiment's.
  std::filesystem::path copy;  ///< Holds them, since the store does not from when they are made pending.
};

/// Sets options.redo. Throws BadInput if there is nothing to run again.
Redo choose_redo(const scaling::Filter& filter, CampaignOptions& options);

/// Call before the campaign.
void keep_earlier_rows(Redo& redo, const std::filesystem::path& store);

struct Redone {
  size_t same = 0, unfinished = 0;
  std::vector<std::string> differences;
};

/// Removes the copy if all came out the same.
Redone compare(const Redo& redo, const Table& now);

std::string describe(const Redone& redone, const Redo& redo);

}  // namespace infodim::cli
