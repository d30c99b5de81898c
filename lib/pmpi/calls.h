#pragma once

#include <mpi.h>

// The MPI functions that the drop-in defines, each as X(name without MPI_, what serves it).

#if MPI_VERSION >= 4
#define TYPEFLAT_BOTH_WIDTHS(X, name, ...) X(name, __VA_ARGS__) X(name##_c, __VA_ARGS__)
#else
#define TYPEFLAT_BOTH_WIDTHS(X, name, ...) X(name, __VA_ARGS__)
#endif

// clang-format off
#define TYPEFLAT_DATA_CALL(X, name, direction, scope, pointer, ending) \
  TYPEFLAT_BOTH_WIDTHS(X, File_##name, OnFile<DataCall{{direction, Scope::scope, Pointer::pointer}, Ending::ending}>{})

// A nonblocking collective must not wait for other ranks, so each does it alone.
#define TYPEFLAT_DATA_CALLS(X, verb, direction) \
  TYPEFLAT_DATA_CALL(X, verb,                  direction, Alone,    Individual, Status) \
  TYPEFLAT_DATA_CALL(X, verb##_at,             direction, Alone,    None,       Status) \
  TYPEFLAT_DATA_CALL(X, verb##_shared,         direction, Alone,    Shared,     Status) \
  TYPEFLAT_DATA_CALL(X, verb##_all,            direction, Together, Individual, Status) \
  TYPEFLAT_DATA_CALL(X, verb##_at_all,         direction, Together, None,       Status) \
  TYPEFLAT_DATA_CALL(X, verb##_ordered,        direction, Together, Shared,     Status) \
  TYPEFLAT_DATA_CALL(X, i##verb,               direction, Alone,    Individual, Request) \
  TYPEFLAT_DATA_CALL(X, i##verb##_at,          direction, Alone,    None,       Request) \
  TYPEFLAT_DATA_CALL(X, i##verb##_shared,      direction, Alone,    Shared,     Request) \
  TYPEFLAT_DATA_CALL(X, i##verb##_all,         direction, Alone,    Individual, Request) \
  TYPEFLAT_DATA_CALL(X, i##verb##_at_all,      direction, Alone,    None,       Request) \
  TYPEFLAT_DATA_CALL(X, verb##_all_begin,      direction, Together, Individual, Split) \
  TYPEFLAT_DATA_CALL(X, verb##_at_all_begin,   direction, Together, None,       Split) \
  TYPEFLAT_DATA_CALL(X, verb##_ordered_begin,  direction, Together, Shared,     Split) \
  X(File_##verb##_all_end, OnFile<end_split>{}) \
  X(File_##verb##_at_all_end, OnFile<end_split>{}) \
  X(File_##verb##_ordered_end, OnFile<end_split>{})

#define TYPEFLAT_CALLS(X) \
  X(File_open, open_file) \
  X(File_close, close_file) \
  X(File_set_view, set_view) \
  X(File_set_info, set_info) \
  X(File_get_info, get_info) \
  X(File_set_atomicity, set_atomicity) \
  X(File_get_atomicity, OnFile<get_atomicity>{}) \
  X(File_get_view, OnFile<get_view>{}) \
  X(File_get_size, OnFile<get_size>{}) \
  X(File_set_size, OnFile<set_size>{}) \
  X(File_preallocate, OnFile<preallocate>{}) \
  X(File_sync, OnFile<sync_file>{}) \
  X(File_seek, OnFile<seek>{}) \
  X(File_seek_shared, OnFile<seek_shared>{}) \
  X(File_get_position, OnFile<get_position>{}) \
  X(File_get_position_shared, OnFile<get_position_shared>{}) \
  X(File_get_byte_offset, OnFile<get_byte_offset>{}) \
  TYPEFLAT_BOTH_WIDTHS(X, File_get_type_extent, OnFile<GetTypeExtent{}>{}) \
  TYPEFLAT_DATA_CALLS(X, write, Pack) \
  TYPEFLAT_DATA_CALLS(X, read, Unpack) \
  X(Type_commit, commit_type) \
  TYPEFLAT_BOTH_WIDTHS(X, Pack, NativePack{}) \
  TYPEFLAT_BOTH_WIDTHS(X, Unpack, NativeUnpack{}) \
  TYPEFLAT_BOTH_WIDTHS(X, Pack_external, ExternalPack{}) \
  TYPEFLAT_BOTH_WIDTHS(X, Unpack_external, ExternalUnpack{}) \
  TYPEFLAT_BOTH_WIDTHS(X, Pack_external_size, ExternalSize{})
// clang-format on
