#pragma once

#include <memory>

#include "accounts.hpp"
#include "open_file.hpp"

namespace typeflat::pmpi {

/// One open of a file, on this rank.
struct Opened {
  FileAccount* account = nullptr;
  std::string reason_for_host;
  /// What the latest read and the latest write covered, if they had gaps.
  std::array<Range, 2> latest{};
};

/// A read or write that typeflat has started. It may end after its file is closed.
struct Started {
  std::shared_ptr<Opened> opened;
  std::string_view function;
  Call call;
  Settings settings;
  bool forbids_rewriting;
  double seconds = 0;  ///< That the program has spent on it.
};

/// Enters it into the file's account, with what is wrong with it.
void enter_transfer(const Started& started, const Transferred& done);

}  // namespace typeflat::pmpi
