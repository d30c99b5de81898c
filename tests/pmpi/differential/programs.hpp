#pragma once

#include "transcript.hpp"

// Every rank draws the same random numbers, so it knows the other ranks' calls too.
namespace typeflat::test {

/// Opens a file in the working directory a few times, and makes random legal calls on it.
void play_file_program(Transcript& transcript, int64_t seed);

/// Makes one of the ordinary mistakes with a file, in random circumstances.
void play_mistake(Transcript& transcript, int64_t seed);

/// Packs and unpacks random types, natively and as external32.
void play_pack_program(Transcript& transcript, int64_t seed);

}  // namespace typeflat::test
