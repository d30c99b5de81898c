#pragma once

#include "driver.hpp"

// The handles of this process, whose announcements are withdrawn for them once they have stopped writing. An
// announcement keeps rewriters slow, and holds up any lock on the whole file.
namespace typeflat::detail {

class Locks;

namespace writers {

void add(Locks& locks);
void remove(Locks& locks);

/// Libraries keep one handle idle while they write through another.
void withdraw_all_on(FileIdentity file);

/// After an announcement. For as long as there is one, a thread that calls no MPI looks for idle handles.
void watch();

}  // namespace writers
}  // namespace typeflat::detail
