#pragma once

#include "meetings.hpp"

// Files that are not closed together. `MPI_Finalize` ends their work while MPI still runs.
namespace typeflat::detail {

class Backlog;

namespace leavers {

void add(Backlog& backlog);
void remove(Backlog& backlog);

/// Keeps an open meeting until the host is done with it, since its reductions cannot be taken back.
void adopt(std::unique_ptr<Meetings> meetings, int64_t calls);

}  // namespace leavers
}  // namespace typeflat::detail
