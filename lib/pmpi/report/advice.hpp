#pragma once

#include "accounts.hpp"

namespace typeflat::pmpi {

struct Advice {
  std::string kind;  ///< A fixed word, for programs.
  std::string text;
  double seconds = 0;              ///< Of the calls that it is about, over all ranks.
  std::vector<std::string> files;  ///< The text's figures are for these together. None for all.
};

/// The advice that is about the most time comes first.
std::vector<Advice> advise(const Accounts& accounts);

}  // namespace typeflat::pmpi
