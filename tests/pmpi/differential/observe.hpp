#pragma once

#include "transcript.hpp"

// What a program can see of a file, from inside MPI and from outside.
namespace typeflat::test {

/// The file that the programs play on.
constexpr const char* played_path = "played";

/// Collective: gives the file these contents, or removes it.
void prepare_file(const std::optional<Bytes>& contents);
int64_t stored_size();

/// Collective: the stored bytes, once every rank is here.
void observe_contents(Transcript& transcript);
/// Collective: the size, the pointers and the atomicity.
void observe_state(Transcript& transcript, MPI_File file);
void observe_view(Transcript& transcript, MPI_File file);
/// The access mode and the group.
void observe_opening(Transcript& transcript, MPI_File file);

std::string name_of_mode(int mode);

}  // namespace typeflat::test
