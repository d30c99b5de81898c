#pragma once

#include <mpi.h>

// The MPI functions that the drop-in defines, each as X(name without MPI_, what serves it).

#if MPI_VERSION >= 4
#define TYPEFLAT_BOTH_WIDTHS(X, name, ...) X(name, __VA_ARGS__) X(name##_c, __VA_ARGS__)
#else
#define TYPEFLAT_BOTH_WIDTHS(X, name, ...) X(name, __VA_ARGS__)
#endif

// MPI 5 also numbers handles for C.
#if MPI_VERSION >= 5
#define TYPEFLAT_NUMBERING(X) X(File_toint, to_fortran) X(File_fromint, from_fortran)
#else
#define TYPEFLAT_NUMBERING(X)
#endif

#if MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1)
#define TYPEFLAT_MORE_PEEKS(X) \
  X(Request_get_status_all, Peek{}) X(Request_get_status_any, Peek{}) X(Request_get_status_some, Peek{})
#else
#define TYPEFLAT_MORE_PEEKS(X)
#endif

// clang-format off
#define TYPEFLAT_DATA_CALL(X, name, flow, scope, pointer, timing, kind) \
  TYPEFLAT_BOTH_WIDTHS(X, File_##name, \
    OnView<DataCall{{flow, Scope::scope, Pointer::pointer, 0, Timing::timing}}, CallKind::kind, \
           Pointer::pointer != Pointer::Shared>{})

#define TYPEFLAT_DATA_CALLS(X, verb, flow) \
  TYPEFLAT_DATA_CALL(X, verb,                  flow, Alone,    Individual, Blocking,    Other) \
  TYPEFLAT_DATA_CALL(X, verb##_at,             flow, Alone,    None,       Blocking,    Other) \
  TYPEFLAT_DATA_CALL(X, verb##_shared,         flow, Alone,    Shared,     Blocking,    SharedTransfer) \
  TYPEFLAT_DATA_CALL(X, verb##_all,            flow, Together, Individual, Blocking,    Other) \
  TYPEFLAT_DATA_CALL(X, verb##_at_all,         flow, Together, None,       Blocking,    Other) \
  TYPEFLAT_DATA_CALL(X, verb##_ordered,        flow, Together, Shared,     Blocking,    SharedTransfer) \
  TYPEFLAT_DATA_CALL(X, i##verb,               flow, Alone,    Individual, Nonblocking, Other) \
  TYPEFLAT_DATA_CALL(X, i##verb##_at,          flow, Alone,    None,       Nonblocking, Other) \
  TYPEFLAT_DATA_CALL(X, i##verb##_shared,      flow, Alone,    Shared,     Nonblocking, SharedTransfer) \
  TYPEFLAT_DATA_CALL(X, i##verb##_all,         flow, Together, Individual, Nonblocking, Other) \
  TYPEFLAT_DATA_CALL(X, i##verb##_at_all,      flow, Together, None,       Nonblocking, Other) \
  TYPEFLAT_DATA_CALL(X, verb##_all_begin,      flow, Together, Individual, Split,       BeginAtPointer) \
  TYPEFLAT_DATA_CALL(X, verb##_at_all_begin,   flow, Together, None,       Split,       Begin) \
  TYPEFLAT_DATA_CALL(X, verb##_ordered_begin,  flow, Together, Shared,     Split,       Begin) \
  X(File_##verb##_all_end, OnView<end_split>{}) \
  X(File_##verb##_at_all_end, OnView<end_split>{}) \
  X(File_##verb##_ordered_end, OnView<end_split>{})

// Every function that takes a file handle is here, since the host cannot take the drop-in's.
#define TYPEFLAT_CALLS(X) \
  X(File_open, open_file) \
  X(File_close, close_file) \
  X(File_delete, delete_file) \
  X(File_c2f, to_fortran) \
  X(File_f2c, from_fortran) \
  TYPEFLAT_NUMBERING(X) \
  X(File_create_errhandler, create_handler) \
  X(File_call_errhandler, call_handler) \
  X(File_set_errhandler, OnFile<set_handler>{}) \
  X(File_get_errhandler, OnFile<get_handler>{}) \
  X(File_get_amode, OnFile<get_amode>{}) \
  X(File_get_group, OnFile<get_group>{}) \
  X(File_set_atomicity, OnFile<set_atomicity>{}) \
  X(File_get_atomicity, OnFile<get_atomicity>{}) \
  X(File_set_size, OnFile<set_size, CallKind::SetSize>{}) \
  X(File_preallocate, OnFile<preallocate, CallKind::Preallocate>{}) \
  X(File_sync, OnFile<sync_file, CallKind::Sync>{}) \
  X(File_set_view, set_view) \
  X(File_get_view, OnView<get_view>{}) \
  X(File_set_info, OnFile<set_info>{}) \
  X(File_get_info, OnView<get_info>{}) \
  X(File_get_size, OnView<get_size>{}) \
  X(File_seek, OnView<seek, CallKind::Seek, true>{}) \
  X(File_seek_shared, OnView<seek_shared, CallKind::Seek, true>{}) \
  X(File_get_position, OnView<get_position, CallKind::Other, true>{}) \
  X(File_get_position_shared, OnView<get_position_shared, CallKind::Other, true>{}) \
  X(File_get_byte_offset, OnView<get_byte_offset>{}) \
  TYPEFLAT_BOTH_WIDTHS(X, File_get_type_extent, OnView<GetTypeExtent{}>{}) \
  TYPEFLAT_DATA_CALLS(X, write, Write) \
  TYPEFLAT_DATA_CALLS(X, read, Read) \
  X(Wait, wait_for_one) \
  X(Test, test_one) \
  X(Waitall, wait_for_all) \
  X(Testall, test_all) \
  X(Waitany, wait_for_any) \
  X(Testany, test_any) \
  X(Waitsome, wait_for_some) \
  X(Testsome, test_some) \
  X(Request_get_status, Peek{}) \
  TYPEFLAT_MORE_PEEKS(X) \
  X(Request_free, free_request) \
  X(Type_commit, commit_type) \
  TYPEFLAT_BOTH_WIDTHS(X, Pack, NativePack{}) \
  TYPEFLAT_BOTH_WIDTHS(X, Unpack, NativeUnpack{}) \
  TYPEFLAT_BOTH_WIDTHS(X, Pack_external, ExternalPack{}) \
  TYPEFLAT_BOTH_WIDTHS(X, Unpack_external, ExternalUnpack{})
// clang-format on
