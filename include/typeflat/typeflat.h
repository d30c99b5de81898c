#ifndef TYPEFLAT_H
#define TYPEFLAT_H

#include <mpi.h>
#include <stdint.h>

/* typeflat for C99. As in MPI, results go to the last arguments, and each function returns MPI_SUCCESS or an
 * error class. No error handler is called. The C++ header named above each group gives the exact contracts.
 */
#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */
typedef struct TypeflatLayout* typeflat_layout;
typedef struct TypeflatStaged* typeflat_staged;
typedef struct TypeflatFile* typeflat_file;
typedef struct TypeflatRequest* typeflat_request;
typedef struct TypeflatExchange* typeflat_exchange;

typedef struct TypeflatSegment {
  int64_t offset;
  int64_t length;
} typeflat_segment;

/* `count` instances of `type` at `buffer`, and the file bytes that `request` selects from byte `offset`. */
typedef struct TypeflatPiece {
  void* buffer;
  int64_t count;
  typeflat_layout type;
  typeflat_layout request;
  MPI_Offset offset;
} typeflat_piece;

/* HaloStep of grid.hpp. */
typedef struct TypeflatHaloStep {
  typeflat_layout edge;
  typeflat_layout halo;
  int to;
  int from;
  int bytes;
} typeflat_halo_step;

/* IoReport of io_report.hpp. */
#define TYPEFLAT_PATH_DIRECT 0
#define TYPEFLAT_PATH_TWO_PHASE 1
typedef struct TypeflatIoReport {
  const char* reason;
  int path;
  int interleaves;
  int reused_plan;
  int64_t bytes;
  int64_t runs;
  int64_t span;
  int64_t file_calls;
  int64_t file_bytes;
  int64_t mapped_windows;
  int64_t messages;
  int64_t metadata_messages;
  int64_t metadata_bytes;
  int64_t messages_between_nodes;
  int64_t bytes_between_nodes;
  double copy_seconds;
  double exchange_seconds;
  double io_seconds;
} typeflat_io_report;
/* NOLINTEND(modernize-use-using) */

/* The cause of this thread's latest error. It stays valid until the next one. */
const char* typeflat_error_message(void);

/* Layouts: datatype.hpp, builders.hpp, subarray.hpp. Free each one; that sets the handle to NULL. */
int typeflat_flatten(MPI_Datatype type, typeflat_layout* layout);
int typeflat_layout_free(typeflat_layout* layout);
/* The type is committed, and is the caller's to free. */
int typeflat_layout_to_datatype(typeflat_layout layout, MPI_Datatype* type);
int typeflat_layout_contiguous(int64_t count, typeflat_layout type, typeflat_layout* layout);
int typeflat_layout_vector(int64_t count, int64_t block_length, int64_t stride, typeflat_layout type,
                           typeflat_layout* layout);
int typeflat_layout_hvector(int64_t count, int64_t block_length, int64_t stride, typeflat_layout type,
                            typeflat_layout* layout);
int typeflat_layout_indexed(int64_t count, const int64_t* block_lengths, const int64_t* displacements,
                            typeflat_layout type, typeflat_layout* layout);
int typeflat_layout_hindexed(int64_t count, const int64_t* block_lengths, const int64_t* displacements,
                             typeflat_layout type, typeflat_layout* layout);
int typeflat_layout_indexed_block(int64_t count, int64_t block_length, const int64_t* displacements,
                                  typeflat_layout type, typeflat_layout* layout);
int typeflat_layout_hindexed_block(int64_t count, int64_t block_length, const int64_t* displacements,
                                   typeflat_layout type, typeflat_layout* layout);
int typeflat_layout_struct(int64_t count, const int64_t* block_lengths, const int64_t* displacements,
                           const typeflat_layout* types, typeflat_layout* layout);
int typeflat_layout_resized(typeflat_layout type, int64_t lower_bound, int64_t extent,
                            typeflat_layout* layout);
/* `order` is MPI_ORDER_C or MPI_ORDER_FORTRAN. */
int typeflat_layout_subarray(int ndims, const int64_t* sizes, const int64_t* subsizes, const int64_t* starts,
                             int order, typeflat_layout type, typeflat_layout* layout);
/* `distributions` and `blocks` take MPI's MPI_DISTRIBUTE_ constants. */
int typeflat_layout_darray(int rank, int ndims, const int64_t* sizes, const int* distributions,
                           const int64_t* blocks, const int64_t* grid, int order, typeflat_layout type,
                           typeflat_layout* layout);
int typeflat_layout_from_segments(int64_t count, const typeflat_segment* segments, typeflat_layout* layout);
int typeflat_layout_slice(typeflat_layout whole, int64_t begin, int64_t end, typeflat_layout* layout);
int typeflat_layout_clip(typeflat_layout whole, int64_t lower, int64_t upper, typeflat_layout* layout);
/* Sets `size` to what the bytes take. A NULL `buffer` only asks for that. */
int typeflat_layout_serialize(typeflat_layout layout, void* buffer, int64_t capacity, int64_t* size);
int typeflat_layout_deserialize(const void* buffer, int64_t size, typeflat_layout* layout);

/* Queries and lists: layout.hpp. */
int typeflat_layout_size(typeflat_layout layout, int64_t* size);
int typeflat_layout_get_extent(typeflat_layout layout, int64_t* lower_bound, int64_t* extent);
int typeflat_layout_get_true_extent(typeflat_layout layout, int64_t* lower_bound, int64_t* extent);
int typeflat_layout_alignment(typeflat_layout layout, int64_t* alignment);
int typeflat_layout_element_count(typeflat_layout layout, int64_t* elements);
int typeflat_layout_is_contiguous(typeflat_layout layout, int64_t count, int* flag);
int typeflat_layout_is_monotonic(typeflat_layout layout, int64_t count, int* flag);
int typeflat_layout_is_overlapping(typeflat_layout layout, int64_t count, int* flag);
int typeflat_layout_offset_at(typeflat_layout layout, int64_t position, int64_t* offset);
int typeflat_layout_position_at(typeflat_layout layout, int64_t offset, int64_t* position);
/* The text stays valid until this thread asks again. */
int typeflat_layout_describe(typeflat_layout layout, const char** text);
int typeflat_layout_segment_count(typeflat_layout layout, int64_t count, int64_t* segments);
/* Lists segments of `count` instances from the packed `position`, which it advances. `filled` is 0 at the
 * end. */
int typeflat_layout_next_segments(typeflat_layout layout, int64_t count, int64_t* position, int64_t capacity,
                                  typeflat_segment* segments, int64_t* filled);

/* Copies: pack.hpp, external32.hpp, combine.hpp, copy.hpp. As in MPI_Pack, `position` is in the packed
 * buffer, and is advanced. */
int typeflat_pack(const void* source, int64_t count, typeflat_layout layout, void* packed,
                  int64_t packed_size, int64_t* position);
int typeflat_unpack(const void* packed, int64_t packed_size, int64_t* position, void* destination,
                    int64_t count, typeflat_layout layout);
int typeflat_unpack_combine(const void* packed, int64_t packed_size, int64_t* position, void* destination,
                            int64_t count, typeflat_layout layout, MPI_Op op);
int typeflat_pack_external32(const void* source, int64_t count, typeflat_layout layout, void* packed,
                             int64_t packed_size, int64_t* position);
int typeflat_unpack_external32(const void* packed, int64_t packed_size, int64_t* position, void* destination,
                               int64_t count, typeflat_layout layout);
int typeflat_external32_size(int64_t count, typeflat_layout layout, int64_t* size);
/* As much of the data as `piece` holds, from byte `done` of it, which they advance. */
int typeflat_pack_piece(const void* source, int64_t count, typeflat_layout layout, void* piece,
                        int64_t piece_size, int64_t* done);
int typeflat_unpack_piece(const void* piece, int64_t piece_size, int64_t* done, void* destination,
                          int64_t count, typeflat_layout layout);
int typeflat_copy(const void* source, int64_t source_count, typeflat_layout source_layout, void* destination,
                  int64_t destination_count, typeflat_layout destination_layout);
/* Until either list ends. */
int typeflat_copy_segments(const void* source, int64_t source_count, const typeflat_segment* source_list,
                           void* destination, int64_t destination_count,
                           const typeflat_segment* destination_list, int64_t* copied);
int typeflat_fill(void* destination, int64_t count, typeflat_layout layout, const void* pattern,
                  int64_t pattern_size);

/* Boxes: box_copy.hpp, selection.hpp, grid.hpp. Each array has `ndims` values, and indices start at
 * 0. */
int typeflat_box_copy(int ndims, const int64_t* counts, int order, int64_t element_size, const void* source,
                      const int64_t* source_sizes, const int64_t* source_starts, void* destination,
                      const int64_t* destination_sizes, const int64_t* destination_starts);
int typeflat_box_fill(int ndims, const int64_t* counts, int order, int64_t element_size, const void* value,
                      void* destination, const int64_t* sizes, const int64_t* starts);
/* Strides are in bytes. */
int typeflat_copy_strided(int ndims, const int64_t* counts, int64_t element_size, const void* source,
                          const int64_t* source_strides, void* destination,
                          const int64_t* destination_strides);
/* NULL `strides` or `blocks` are ones. */
int typeflat_layout_hyperslab(int ndims, const int64_t* sizes, const int64_t* starts, const int64_t* strides,
                              const int64_t* counts, const int64_t* blocks, int order, typeflat_layout type,
                              typeflat_layout* layout);
/* `coordinates` holds `count` points, one after another. */
int typeflat_layout_points(int ndims, const int64_t* sizes, int64_t count, const int64_t* coordinates,
                           int order, typeflat_layout type, typeflat_layout* layout);
/* The caller's block of the global array: its `starts` there, its `counts`, a filetype, and a memory type
 * whose extent is that of the local array, with `ghosts` on both sides. Where `grid` is NULL or 0,
 * it is chosen. `ghosts` and any result may be NULL. The types are committed, and the caller's
 * to free. */
int typeflat_decompose(MPI_Comm comm, int ndims, const int64_t* sizes, const int64_t* grid,
                       const int64_t* ghosts, int order, MPI_Datatype element, int64_t* starts,
                       int64_t* counts, MPI_Datatype* filetype, MPI_Datatype* memory_type);
/* The halo exchange of that block. `steps` has room for 2 * `ndims`, and `filled` of them are set. Their
 * Layouts are the caller's to free. */
int typeflat_halo_steps(MPI_Comm comm, int ndims, const int64_t* sizes, const int64_t* grid,
                        const int64_t* ghosts, int order, MPI_Datatype element, int periodic,
                        typeflat_halo_step* steps, int* filled);

/* In front of the host's own calls: view.hpp, stage.hpp. */
int typeflat_set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                      MPI_Info info);
int typeflat_stage(const void* buffer, int64_t count, MPI_Datatype type, typeflat_staged* staged);
int typeflat_stage_read(void* buffer, int64_t count, MPI_Datatype type, typeflat_staged* staged);
/* What to pass to MPI. It belongs to `staged`. */
int typeflat_staged_get(typeflat_staged staged, void** data, int* count, MPI_Datatype* type);
/* Unpacks a read that started `offset` etypes into the view of `file`, or a receive if that is MPI_FILE_NULL.
 */
int typeflat_staged_finish(typeflat_staged staged, const MPI_Status* status, MPI_File file, MPI_Offset offset,
                           int64_t* bytes);
int typeflat_staged_free(typeflat_staged* staged);

/* Exchanges: exchange.hpp, array_exchange.hpp. Making one is collective. Offsets are in bytes. NULL counts
 * are ones, and NULL offsets zeros. Every receive combines with `op`, which is usually MPI_REPLACE. */
int typeflat_exchange_create(MPI_Comm comm, int64_t sends, const int* send_ranks, const int64_t* send_counts,
                             const int64_t* send_offsets, const MPI_Datatype* send_types, int64_t receives,
                             const int* receive_ranks, const int64_t* receive_counts,
                             const int64_t* receive_offsets, const MPI_Datatype* receive_types, MPI_Op op,
                             typeflat_exchange* exchange);
/* For the local arrays that typeflat_decompose gives with the same arguments. `periods` is not 0 in the
 * dimensions that wrap around; NULL is none. */
int typeflat_exchange_create_halo(MPI_Comm comm, int ndims, const int64_t* sizes, const int64_t* grid,
                                  const int64_t* ghosts, const int64_t* periods, int order,
                                  MPI_Datatype element, typeflat_exchange* exchange);
/* From one box of the global array on each rank to another; a count of 0 is no box. Each lies in a local
 * array, inside `ghosts`, whose dimension i is dimension `axes[i]` of the global one. Those two may be NULL.
 */
int typeflat_exchange_create_redistribution(MPI_Comm comm, int ndims, const int64_t* sizes,
                                            const int64_t* from_starts, const int64_t* from_counts,
                                            const int64_t* from_ghosts, const int64_t* from_axes,
                                            const int64_t* to_starts, const int64_t* to_counts,
                                            const int64_t* to_ghosts, const int64_t* to_axes, int order,
                                            MPI_Datatype element, typeflat_exchange* exchange);
int typeflat_exchange_run(typeflat_exchange exchange, const void* source, void* destination);
int typeflat_exchange_start(typeflat_exchange exchange, const void* source, void* destination);
int typeflat_exchange_test(typeflat_exchange exchange, int* is_done);
int typeflat_exchange_wait(typeflat_exchange exchange);
int typeflat_exchange_free(typeflat_exchange* exchange);

/* Files: file.hpp. Each is the MPI_File_ function of the same name. */
int typeflat_file_open(MPI_Comm comm, const char* path, int amode, MPI_Info info, typeflat_file* file);
int typeflat_file_close(typeflat_file* file);
int typeflat_file_set_view(typeflat_file file, MPI_Offset displacement, MPI_Datatype etype,
                           MPI_Datatype filetype, const char* representation, MPI_Info info);
/* The Layouts are the caller's to free. The text stays valid until this thread asks again. */
int typeflat_file_get_view(typeflat_file file, MPI_Offset* displacement, typeflat_layout* etype,
                           typeflat_layout* filetype, const char** representation);
int typeflat_file_get_type_extent(typeflat_file file, MPI_Datatype type, int64_t* extent);
int typeflat_file_write(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                        MPI_Status* status);
int typeflat_file_write_all(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                            MPI_Status* status);
int typeflat_file_write_at(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                           MPI_Datatype type, MPI_Status* status);
int typeflat_file_write_at_all(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                               MPI_Datatype type, MPI_Status* status);
int typeflat_file_read(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                       MPI_Status* status);
int typeflat_file_read_all(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                           MPI_Status* status);
int typeflat_file_read_at(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                          MPI_Datatype type, MPI_Status* status);
int typeflat_file_read_at_all(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                              MPI_Datatype type, MPI_Status* status);
int typeflat_file_write_ordered(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                                MPI_Status* status);
int typeflat_file_read_ordered(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                               MPI_Status* status);
int typeflat_file_write_shared(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                               MPI_Status* status);
int typeflat_file_read_shared(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                              MPI_Status* status);
/* One piece, to or from the file bytes that `request` selects from byte `offset`, in any order. */
int typeflat_file_write_request_all(typeflat_file file, MPI_Offset offset, typeflat_layout request,
                                    const void* buffer, int64_t count, MPI_Datatype type, MPI_Status* status);
int typeflat_file_read_request_all(typeflat_file file, MPI_Offset offset, typeflat_layout request,
                                   void* buffer, int64_t count, MPI_Datatype type, MPI_Status* status);
/* Any number of pieces in one call. A write leaves their buffers as they are. */
int typeflat_file_write_pieces_all(typeflat_file file, int64_t count, const typeflat_piece* pieces,
                                   MPI_Status* status);
int typeflat_file_read_pieces_all(typeflat_file file, int64_t count, const typeflat_piece* pieces,
                                  MPI_Status* status);
int typeflat_file_seek(typeflat_file file, MPI_Offset offset, int whence);
int typeflat_file_get_position(typeflat_file file, MPI_Offset* offset);
int typeflat_file_seek_shared(typeflat_file file, MPI_Offset offset, int whence);
int typeflat_file_get_position_shared(typeflat_file file, MPI_Offset* offset);
int typeflat_file_get_byte_offset(typeflat_file file, MPI_Offset offset, MPI_Offset* displacement);
int typeflat_file_get_size(typeflat_file file, MPI_Offset* size);
int typeflat_file_set_size(typeflat_file file, MPI_Offset size);
int typeflat_file_preallocate(typeflat_file file, MPI_Offset size);
int typeflat_file_sync(typeflat_file file);
int typeflat_file_set_atomicity(typeflat_file file, int flag);
int typeflat_file_get_atomicity(typeflat_file file, int* flag);
int typeflat_file_get_amode(typeflat_file file, int* amode);
int typeflat_file_set_info(typeflat_file file, MPI_Info info);
int typeflat_file_get_info(typeflat_file file, MPI_Info* info);
int typeflat_file_last_report(typeflat_file file, typeflat_io_report* report);

/* In the background: file.hpp, request.hpp. A NULL `request` is freed at once. */
int typeflat_file_iwrite(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                         typeflat_request* request);
int typeflat_file_iwrite_all(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                             typeflat_request* request);
int typeflat_file_iwrite_at(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                            MPI_Datatype type, typeflat_request* request);
int typeflat_file_iwrite_at_all(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                                MPI_Datatype type, typeflat_request* request);
int typeflat_file_iwrite_shared(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type,
                                typeflat_request* request);
int typeflat_file_iread(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                        typeflat_request* request);
int typeflat_file_iread_all(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                            typeflat_request* request);
int typeflat_file_iread_at(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                           MPI_Datatype type, typeflat_request* request);
int typeflat_file_iread_at_all(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                               MPI_Datatype type, typeflat_request* request);
int typeflat_file_iread_shared(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type,
                               typeflat_request* request);
int typeflat_file_write_all_begin(typeflat_file file, const void* buffer, int64_t count, MPI_Datatype type);
int typeflat_file_write_at_all_begin(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                                     MPI_Datatype type);
int typeflat_file_write_ordered_begin(typeflat_file file, const void* buffer, int64_t count,
                                      MPI_Datatype type);
int typeflat_file_read_all_begin(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type);
int typeflat_file_read_at_all_begin(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                                    MPI_Datatype type);
int typeflat_file_read_ordered_begin(typeflat_file file, void* buffer, int64_t count, MPI_Datatype type);
int typeflat_file_write_all_end(typeflat_file file, MPI_Status* status);
int typeflat_file_write_at_all_end(typeflat_file file, MPI_Status* status);
int typeflat_file_write_ordered_end(typeflat_file file, MPI_Status* status);
int typeflat_file_read_all_end(typeflat_file file, MPI_Status* status);
int typeflat_file_read_at_all_end(typeflat_file file, MPI_Status* status);
int typeflat_file_read_ordered_end(typeflat_file file, MPI_Status* status);
/* Collective, to the bytes that `filetype` selects from byte `offset`. The buffers are free on return. With a
 * NULL `request`, the file's sync or close waits for the write. */
int typeflat_file_write_behind(typeflat_file file, MPI_Offset offset, MPI_Datatype filetype,
                               const void* buffer, int64_t count, MPI_Datatype type,
                               typeflat_request* request);
int typeflat_file_write_pieces_behind(typeflat_file file, int64_t count, const typeflat_piece* pieces,
                                      typeflat_request* request);
/* A request that is done, or has failed, is freed and set to NULL, which counts as done. `report` may be
 * NULL. */
int typeflat_request_wait(typeflat_request* request, MPI_Status* status, typeflat_io_report* report);
int typeflat_request_test(typeflat_request* request, int* is_done, MPI_Status* status,
                          typeflat_io_report* report);
/* Waits for as long as the buffer is in use. */
int typeflat_request_free(typeflat_request* request);

/* Collective: view_check.hpp. Any result may be NULL. The texts stay valid until this thread's next check. If
 * only a part could be checked, the results are that part's, with MPI_ERR_COUNT. */
int typeflat_check_views(MPI_Comm comm, MPI_Offset displacement, MPI_Datatype filetype, int64_t tiles,
                         int64_t* overlap_bytes, int64_t* hole_bytes, const char** summary, const char** svg);
/* The same for `count` views, on this rank alone. */
int typeflat_check_view_list(int64_t count, const int64_t* displacements, const typeflat_layout* filetypes,
                             const int64_t* tiles, int64_t* overlap_bytes, int64_t* hole_bytes,
                             const char** summary, const char** svg);

/* The functions above, with a Layout as the memory type or filetype. */
int typeflat_file_set_view_layout(typeflat_file file, MPI_Offset displacement, MPI_Datatype etype,
                                  typeflat_layout filetype, const char* representation, MPI_Info info);
int typeflat_file_get_type_extent_layout(typeflat_file file, typeflat_layout type, int64_t* extent);
int typeflat_file_write_layout(typeflat_file file, const void* buffer, int64_t count, typeflat_layout type,
                               MPI_Status* status);
int typeflat_file_write_all_layout(typeflat_file file, const void* buffer, int64_t count,
                                   typeflat_layout type, MPI_Status* status);
int typeflat_file_write_at_layout(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                                  typeflat_layout type, MPI_Status* status);
int typeflat_file_write_at_all_layout(typeflat_file file, MPI_Offset offset, const void* buffer,
                                      int64_t count, typeflat_layout type, MPI_Status* status);
int typeflat_file_read_layout(typeflat_file file, void* buffer, int64_t count, typeflat_layout type,
                              MPI_Status* status);
int typeflat_file_read_all_layout(typeflat_file file, void* buffer, int64_t count, typeflat_layout type,
                                  MPI_Status* status);
int typeflat_file_read_at_layout(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                                 typeflat_layout type, MPI_Status* status);
int typeflat_file_read_at_all_layout(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                                     typeflat_layout type, MPI_Status* status);
int typeflat_file_write_ordered_layout(typeflat_file file, const void* buffer, int64_t count,
                                       typeflat_layout type, MPI_Status* status);
int typeflat_file_read_ordered_layout(typeflat_file file, void* buffer, int64_t count, typeflat_layout type,
                                      MPI_Status* status);
int typeflat_file_write_shared_layout(typeflat_file file, const void* buffer, int64_t count,
                                      typeflat_layout type, MPI_Status* status);
int typeflat_file_read_shared_layout(typeflat_file file, void* buffer, int64_t count, typeflat_layout type,
                                     MPI_Status* status);
int typeflat_file_iwrite_layout(typeflat_file file, const void* buffer, int64_t count, typeflat_layout type,
                                typeflat_request* request);
int typeflat_file_iwrite_all_layout(typeflat_file file, const void* buffer, int64_t count,
                                    typeflat_layout type, typeflat_request* request);
int typeflat_file_iwrite_at_layout(typeflat_file file, MPI_Offset offset, const void* buffer, int64_t count,
                                   typeflat_layout type, typeflat_request* request);
int typeflat_file_iwrite_at_all_layout(typeflat_file file, MPI_Offset offset, const void* buffer,
                                       int64_t count, typeflat_layout type, typeflat_request* request);
int typeflat_file_iwrite_shared_layout(typeflat_file file, const void* buffer, int64_t count,
                                       typeflat_layout type, typeflat_request* request);
int typeflat_file_iread_layout(typeflat_file file, void* buffer, int64_t count, typeflat_layout type,
                               typeflat_request* request);
int typeflat_file_iread_all_layout(typeflat_file file, void* buffer, int64_t count, typeflat_layout type,
                                   typeflat_request* request);
int typeflat_file_iread_at_layout(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                                  typeflat_layout type, typeflat_request* request);
int typeflat_file_iread_at_all_layout(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                                      typeflat_layout type, typeflat_request* request);
int typeflat_file_iread_shared_layout(typeflat_file file, void* buffer, int64_t count, typeflat_layout type,
                                      typeflat_request* request);
int typeflat_file_write_all_begin_layout(typeflat_file file, const void* buffer, int64_t count,
                                         typeflat_layout type);
int typeflat_file_write_at_all_begin_layout(typeflat_file file, MPI_Offset offset, const void* buffer,
                                            int64_t count, typeflat_layout type);
int typeflat_file_write_ordered_begin_layout(typeflat_file file, const void* buffer, int64_t count,
                                             typeflat_layout type);
int typeflat_file_read_all_begin_layout(typeflat_file file, void* buffer, int64_t count,
                                        typeflat_layout type);
int typeflat_file_read_at_all_begin_layout(typeflat_file file, MPI_Offset offset, void* buffer, int64_t count,
                                           typeflat_layout type);
int typeflat_file_read_ordered_begin_layout(typeflat_file file, void* buffer, int64_t count,
                                            typeflat_layout type);
int typeflat_file_write_behind_layout(typeflat_file file, MPI_Offset offset, typeflat_layout filetype,
                                      const void* buffer, int64_t count, typeflat_layout type,
                                      typeflat_request* request);
int typeflat_file_write_request_all_layout(typeflat_file file, MPI_Offset offset, typeflat_layout request,
                                           const void* buffer, int64_t count, typeflat_layout type,
                                           MPI_Status* status);
int typeflat_file_read_request_all_layout(typeflat_file file, MPI_Offset offset, typeflat_layout request,
                                          void* buffer, int64_t count, typeflat_layout type,
                                          MPI_Status* status);
int typeflat_check_views_layout(MPI_Comm comm, MPI_Offset displacement, typeflat_layout filetype,
                                int64_t tiles, int64_t* overlap_bytes, int64_t* hole_bytes,
                                const char** summary, const char** svg);

#ifdef __cplusplus
}
#endif

#endif
