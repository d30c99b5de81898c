#pragma once

#include <cstdint>

namespace typeflat::test {

/// One of MPI's 28 ways to read or write.
struct DataCall {
  enum class Place : std::uint8_t { Offset, Individual, Shared };
  enum class Form : std::uint8_t { Blocking, Nonblocking, Collective, Split, NonblockingCollective };

  bool writes = false;
  Place place = Place::Offset;
  Form form = Form::Blocking;

  [[nodiscard]] bool is_collective() const { return form >= Form::Collective; }
  [[nodiscard]] bool has_request() const {
    return form == Form::Nonblocking || form == Form::NonblockingCollective;
  }
};

/// The circumstances of one rank's DataCall.
struct FileAccess : DataCall {
  int ranks = 1;
  bool is_sequential = false;
  bool is_external32 = false;
  bool is_atomic = false;
  bool has_longs = false;
  bool memory_has_gaps = false;
  /// Whether the data is dense, but does not begin at the buffer's address.
  bool memory_is_displaced = false;
  bool view_has_gaps = false;
  bool is_empty = false;
  bool overlaps_other_rank = false;
  /// Whether some of its bytes lie beyond the end of the file.
  bool passes_end = false;
};

struct ViewFacts {
  std::int64_t displacement = 0;
  std::int64_t etype_size = 1;
  bool has_gaps = false;
  /// Whether the etype is predefined, and is the filetype too.
  bool is_one_predefined_type = true;
};

/// What a program can ordinarily do wrong with a file.
enum class Mistake : std::uint8_t {
  OpenMissing,
  OpenInMissingFolder,
  OpenBelowFile,
  OpenFolder,
  OpenExisting,
  OpenInIllegalMode,
  DeleteMissing,
  NullFile,
  WrongAccessMode,
  PointerOfSequentialFile,
  ResizeReadOnly,
  PreallocateReadOnly,
  SyncReadOnly,
  SeekSequential,
  ResizeSequential,
  DisplaceSequential,
  NegativeOffset,
  NegativeCount,
  NullType,
  UncommittedType,
  PartOfEtype,
  BadWhence,
  SeekBeforeStart,
  NegativeSize,
  NegativePreallocation,
  SizesDiffer,
  NegativeByteOffset,
  NegativeDisplacement,
  CurrentDisplacement,
  NullEtype,
  NullFiletype,
  UncommittedFiletype,
  FiletypeOfPartEtypes,
  DescendingFiletype,
  NegativeFiletype,
  OverlappingFiletype,
  UnknownRepresentation,
  InternalRepresentation,
  SecondBegin,
  EndWithoutBegin,
};

}  // namespace typeflat::test
