// The C API, from C99, on two ranks.
#include <string.h>
#include <typeflat/typeflat.h>

#include "../pmpi/clients/client.h"

#define OK(call) ((call) == MPI_SUCCESS ? (void)0 : give_up(typeflat_error_message(), __LINE__))
#define FAILS(call, error_class, cause) \
  EXPECT((call) == (error_class) && strstr(typeflat_error_message(), cause) != NULL)
#define HOLDS(array, ...) EXPECT(memcmp(array, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__})) == 0)
#define VALUES(...) ((const int64_t[]){__VA_ARGS__})

static const int counting[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
static typeflat_layout integer;

/// Packs `counting` through a Layout, and frees that.
static const int* selected_by(typeflat_layout* layout) {
  static int packed[12];
  int64_t position = 0;
  memset(packed, -1, sizeof(packed));
  OK(typeflat_pack(counting, 1, *layout, packed, sizeof(packed), &position));
  OK(typeflat_layout_free(layout));
  EXPECT(*layout == NULL);
  return packed;
}

static void test_builders(void) {
  typeflat_layout made = NULL;
  OK(typeflat_layout_contiguous(2, integer, &made));
  HOLDS(selected_by(&made), 0, 1, -1);
  OK(typeflat_layout_vector(2, 2, 3, integer, &made));
  HOLDS(selected_by(&made), 0, 1, 3, 4, -1);
  OK(typeflat_layout_hvector(2, 1, 20, integer, &made));
  HOLDS(selected_by(&made), 0, 5, -1);
  OK(typeflat_layout_indexed(2, VALUES(1, 2), VALUES(7, 2), integer, &made));
  HOLDS(selected_by(&made), 7, 2, 3, -1);
  OK(typeflat_layout_hindexed(2, VALUES(1, 2), VALUES(8, 16), integer, &made));
  HOLDS(selected_by(&made), 2, 4, 5, -1);
  OK(typeflat_layout_struct(2, VALUES(2, 1), VALUES(12, 4), (typeflat_layout[]){integer, integer}, &made));
  HOLDS(selected_by(&made), 3, 4, 1, -1);
  OK(typeflat_layout_subarray(2, VALUES(3, 4), VALUES(2, 2), VALUES(1, 1), MPI_ORDER_FORTRAN, integer,
                              &made));
  HOLDS(selected_by(&made), 4, 5, 7, 8, -1);
  OK(typeflat_layout_hyperslab(2, VALUES(3, 4), VALUES(0, 1), VALUES(2, 2), VALUES(2, 2), NULL, MPI_ORDER_C,
                               integer, &made));
  HOLDS(selected_by(&made), 1, 3, 9, 11, -1);

  typeflat_layout whole = NULL;
  char bytes[256];
  int64_t size = 0;
  OK(typeflat_layout_from_segments(2, (typeflat_segment[]){{8, 8}, {32, 8}}, &whole));
  OK(typeflat_layout_slice(whole, 4, 12, &made));
  HOLDS(selected_by(&made), 3, 8, -1);
  FAILS(typeflat_layout_serialize(whole, bytes, 2, &size), MPI_ERR_TRUNCATE, "too short");
  OK(typeflat_layout_serialize(whole, bytes, sizeof(bytes), &size));
  OK(typeflat_layout_deserialize(bytes, size, &made));
  HOLDS(selected_by(&made), 2, 3, 8, 9, -1);

  int64_t first = 0;
  typeflat_segment list[4];
  OK(typeflat_layout_get_true_extent(whole, &first, &size));
  EXPECT(first == 8 && size == 32);
  OK(typeflat_layout_segment_count(whole, 2, &size));
  EXPECT(size == 3);
  first = 4;
  OK(typeflat_layout_next_segments(whole, 1, &first, 4, list, &size));
  EXPECT(first == 16 && size == 2 && list[0].offset == 12 && list[1].length == 8);
  OK(typeflat_layout_free(&whole));

  FAILS(typeflat_layout_contiguous(-1, integer, &made), MPI_ERR_COUNT, "-1");
  FAILS(typeflat_layout_indexed(1, NULL, VALUES(0), integer, &made), MPI_ERR_ARG, "block_lengths is null");
  FAILS(typeflat_layout_size(NULL, &size), MPI_ERR_TYPE, "layout is null");
  FAILS(typeflat_flatten(MPI_DATATYPE_NULL, &made), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
}

static void test_copies(typeflat_layout spaced) {
  int out[6] = {0};
  int64_t position = 4;
  OK(typeflat_unpack(counting, sizeof(counting), &position, out, 3, spaced));
  OK(typeflat_unpack_combine(counting, sizeof(counting), &position, out, 3, spaced, MPI_SUM));
  HOLDS(out, 5, 0, 7, 0, 9, 0);
  FAILS(typeflat_pack(counting, 3, spaced, out, sizeof(out), &position), MPI_ERR_ARG, "position 28");
  position = 0;
  OK(typeflat_pack_external32(counting, 2, spaced, out, sizeof(out), &position));
  HOLDS(out, 0, 2 << 24);
  position = 0;
  OK(typeflat_unpack_external32(out, 8, &position, &out[2], 2, spaced));
  HOLDS(&out[2], 0, 0, 2);
  OK(typeflat_pack_piece(counting, 4, spaced, out, sizeof(out), &position));
  EXPECT(position == 16);
  HOLDS(out, 4, 6);
  position = 4;
  OK(typeflat_unpack_piece(&counting[9], 4, &position, out, 3, spaced));
  HOLDS(out, 4, 6, 9);
  OK(typeflat_copy(counting, 3, spaced, out, 6, integer));
  OK(typeflat_fill(&out[3], 2, spaced, &counting[7], 4));
  OK(typeflat_copy_segments(counting, 1, &(typeflat_segment){44, 4}, out, 1, &(typeflat_segment){16, 8},
                            &position));
  HOLDS(out, 0, 2, 4, 7, 11, 7);
  OK(typeflat_box_fill(2, VALUES(2, 1), MPI_ORDER_C, 4, &counting[9], out, VALUES(2, 3), VALUES(0, 0)));
  OK(typeflat_box_copy(2, VALUES(2, 2), MPI_ORDER_C, 4, counting, VALUES(3, 4), VALUES(1, 1), out,
                       VALUES(2, 3), VALUES(0, 1)));
  HOLDS(out, 9, 5, 6, 9, 9, 10);
  OK(typeflat_copy_strided(1, VALUES(3), 4, &counting[4], VALUES(-8), out, VALUES(4)));
  HOLDS(out, 4, 2, 0);
}

static void test_files(int rank, const char* path) {
  MPI_Datatype filetype = MPI_DATATYPE_NULL;
  MPI_Datatype interior = MPI_DATATYPE_NULL;
  int64_t starts[2];
  int64_t counts[2];
  FAILS(typeflat_decompose(MPI_COMM_WORLD, 1, VALUES(4), VALUES(3), NULL, MPI_ORDER_C, MPI_INT, NULL, NULL,
                           NULL, NULL),
        MPI_ERR_ARG, "dimension 0");
  OK(typeflat_decompose(MPI_COMM_WORLD, 2, VALUES(2, 4), VALUES(1, 0), VALUES(0, 1), MPI_ORDER_C, MPI_INT,
                        starts, counts, &filetype, &interior));
  EXPECT(starts[1] == 2L * rank && counts[0] == 2 && counts[1] == 2);
  int local[8] = {-1, 2 * rank, (2 * rank) + 1, -1, -1, (2 * rank) + 4, (2 * rank) + 5, -1};
  int found[9] = {0};
  int count = 0;
  MPI_Status status;
  MPI_Offset offset = 0;
  typeflat_file file = NULL;
  FAILS(typeflat_file_open(MPI_COMM_WORLD, rank == 0 ? path : NULL, MPI_MODE_CREATE | MPI_MODE_RDWR,
                           MPI_INFO_NULL, &file),
        MPI_ERR_BAD_FILE, "on rank 1");
  OK(typeflat_file_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
  OK(typeflat_file_set_size(file, 0));
  OK(typeflat_file_set_view(file, 0, MPI_INT, filetype, "native", MPI_INFO_NULL));
  OK(typeflat_file_write_all(file, local, 1, interior, &status));
  MPI_Get_count(&status, interior, &count);
  OK(typeflat_file_get_position(file, &offset));
  EXPECT(count == 1 && offset == 4);
  OK(typeflat_file_seek(file, 1, MPI_SEEK_SET));
  OK(typeflat_file_read(file, found, 2, MPI_INT, MPI_STATUS_IGNORE));
  HOLDS(found, (2 * rank) + 1, (2 * rank) + 4);
  typeflat_layout request = NULL;
  OK(typeflat_layout_indexed(2, VALUES(1, 1), VALUES(6, 0), integer, &request));
  OK(typeflat_file_read_request_all(file, 4, request, found, 2, MPI_INT, &status));
  HOLDS(found, 7, 1);
  OK(typeflat_layout_free(&request));
  for (int i = 0; i < 2; ++i) {
    OK(typeflat_file_set_view(file, 32, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(i == 0 ? typeflat_file_write_ordered(file, counting, 2 + rank, MPI_INT, &status)
              : typeflat_file_read_ordered(file, found, 3 - rank, MPI_INT, &status));
  }
  HOLDS(found, rank, rank + 1);
  OK(typeflat_file_close(&file));
  FAILS(typeflat_file_sync(file), MPI_ERR_FILE, "closed");

  MPI_File host = MPI_FILE_NULL;
  typeflat_staged staged = NULL;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  void* data = NULL;
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &host);
  OK(typeflat_set_view(host, 0, MPI_INT, filetype, MPI_INFO_NULL));
  OK(typeflat_stage(local, 1, interior, &staged));
  OK(typeflat_staged_get(staged, &data, &count, &type));
  HOLDS(data, local[1], local[2], local[5], local[6]);
  OK(typeflat_staged_free(&staged));
  memset(found, -1, sizeof(found));
  OK(typeflat_stage_read(found, 1, interior, &staged));
  OK(typeflat_staged_get(staged, &data, &count, &type));
  MPI_File_read_all(host, data, count, type, &status);
  OK(typeflat_staged_finish(staged, &status, host, 0, NULL));
  EXPECT(memcmp(found, local, sizeof(local)) == 0);
  OK(typeflat_staged_free(&staged));
  MPI_File_close(&host);

  int64_t overlap = -1;
  int64_t holes = -1;
  const char* summary = NULL;
  OK(typeflat_check_views(MPI_COMM_WORLD, 4L * rank, filetype, 1, &overlap, &holes, &summary, NULL));
  EXPECT(overlap == 4 && holes == 8 && strstr(summary, "overlap") != NULL);
  MPI_Type_free(&filetype);
  MPI_Type_free(&interior);
}

static void test_zeroed_handles(int rank, const char* path) {
  static const struct {
    MPI_Datatype type;
    MPI_Comm comm;
    MPI_Info info;
    MPI_Op op;
    MPI_File file;
  } zero;
  int value = 0;
  int64_t position = 0;
  typeflat_layout layout = NULL;
  typeflat_staged staged = NULL;
  MPI_Datatype made = MPI_DATATYPE_NULL;
  FAILS(typeflat_flatten(zero.type, &layout), MPI_ERR_TYPE, "zero");
  FAILS(typeflat_stage(&value, 1, zero.type, &staged), MPI_ERR_TYPE, "zero");
  FAILS(typeflat_stage_read(&value, 1, zero.type, &staged), MPI_ERR_TYPE, "zero");
  FAILS(typeflat_unpack_combine(counting, 4, &position, &value, 1, integer, zero.op), MPI_ERR_OP,
        "op is not");
  FAILS(
      typeflat_decompose(zero.comm, 1, VALUES(4), NULL, NULL, MPI_ORDER_C, MPI_INT, NULL, NULL, &made, NULL),
      MPI_ERR_COMM, "zero");
  FAILS(typeflat_decompose(MPI_COMM_WORLD, 1, VALUES(4), NULL, NULL, MPI_ORDER_C, zero.type, NULL, NULL,
                           &made, NULL),
        MPI_ERR_TYPE, "zero");
  FAILS(typeflat_set_view(zero.file, 0, MPI_INT, MPI_INT, MPI_INFO_NULL), MPI_ERR_FILE, "the file is");
  FAILS(typeflat_check_views(MPI_COMM_WORLD, 0, zero.type, 1, NULL, NULL, NULL, NULL), MPI_ERR_TYPE, "zero");

  typeflat_file file = NULL;
  const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR;
  MPI_Info info = rank == 0 ? MPI_INFO_NULL : zero.info;
  FAILS(typeflat_file_open(zero.comm, path, mode, MPI_INFO_NULL, &file), MPI_ERR_COMM, "zero");
  FAILS(typeflat_file_open(MPI_COMM_WORLD, path, mode, info, &file), MPI_ERR_INFO, "zero");
  FAILS(typeflat_check_views(zero.comm, 0, MPI_INT, 1, NULL, NULL, NULL, NULL), MPI_ERR_COMM, "zero");
  OK(typeflat_file_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file));
  FAILS(typeflat_file_set_view(file, 0, MPI_INT, MPI_INT, "native", info), MPI_ERR_INFO, "zero");
  FAILS(typeflat_file_set_view(file, 0, zero.type, MPI_INT, "native", MPI_INFO_NULL), MPI_ERR_TYPE, "zero");
  FAILS(typeflat_file_set_view(file, 0, MPI_INT, zero.type, "external32", MPI_INFO_NULL), MPI_ERR_TYPE,
        "zero");
  FAILS(typeflat_file_read(file, &value, 1, zero.type, MPI_STATUS_IGNORE), MPI_ERR_TYPE, "zero");
  FAILS(typeflat_file_write_all(file, &value, 1, rank == 0 ? MPI_INT : zero.type, MPI_STATUS_IGNORE),
        MPI_ERR_TYPE, "zero");
  OK(typeflat_file_close(&file));

  MPI_File host = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &host);
  FAILS(typeflat_set_view(host, 0, zero.type, MPI_INT, MPI_INFO_NULL), MPI_ERR_TYPE, "zero");
  FAILS(typeflat_set_view(host, 0, MPI_INT, zero.type, MPI_INFO_NULL), MPI_ERR_TYPE, "zero");
  if (rank == 0) {
    FAILS(typeflat_set_view(host, 0, MPI_INT, MPI_INT, zero.info), MPI_ERR_INFO, "zero");
  } else {
    OK(typeflat_set_view(host, 0, MPI_INT, MPI_INT, MPI_INFO_NULL));
  }
  MPI_File_close(&host);
}

static void test_selecting_builders(void) {
  typeflat_layout made = NULL;
  OK(typeflat_layout_indexed_block(2, 2, VALUES(9, 1), integer, &made));
  HOLDS(selected_by(&made), 9, 10, 1, 2, -1);
  OK(typeflat_layout_points(2, VALUES(3, 4), 2, VALUES(2, 3, 1, 0), MPI_ORDER_C, integer, &made));
  HOLDS(selected_by(&made), 11, 4, -1);
  OK(typeflat_layout_darray(1, 1, VALUES(8), (int[]){MPI_DISTRIBUTE_CYCLIC}, VALUES(2), VALUES(2),
                            MPI_ORDER_C, integer, &made));
  HOLDS(selected_by(&made), 2, 3, 6, 7, -1);
  FAILS(
      typeflat_layout_darray(1, 1, VALUES(8), (int[]){-7}, VALUES(2), VALUES(2), MPI_ORDER_C, integer, &made),
      MPI_ERR_ARG, "a distribution is -7");
}

static void test_layouts_in_files(int rank, typeflat_layout spaced, const char* path) {
  typeflat_file file = NULL;
  int found[4] = {-1, -1, -1, -1};
  OK(typeflat_file_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                        MPI_INFO_NULL, &file));
  OK(typeflat_file_set_view_layout(file, 4L * rank, MPI_INT, spaced, "native", MPI_INFO_NULL));
  OK(typeflat_file_write_all_layout(file, counting + rank, 2, spaced, MPI_STATUS_IGNORE));
  const typeflat_piece pieces[] = {{found, 1, integer, integer, 12}, {found + 2, 1, integer, integer, 4}};
  OK(typeflat_file_read_pieces_all(file, 2, pieces, MPI_STATUS_IGNORE));
  HOLDS(found, 3, -1, 1, -1);
  typeflat_io_report report;
  OK(typeflat_file_last_report(file, &report));
  EXPECT(report.bytes == 8);

  // Only one rank is at fault, and neither waits for the other.
  typeflat_layout type = rank == 0 ? integer : NULL;
  FAILS(typeflat_file_read_all_layout(file, found, 1, type, MPI_STATUS_IGNORE), MPI_ERR_TYPE, "on rank 1");
  FAILS(typeflat_file_set_view_layout(file, 0, MPI_INT, type, "native", MPI_INFO_NULL), MPI_ERR_TYPE,
        "on rank 1");
  FAILS(typeflat_check_views_layout(MPI_COMM_WORLD, 0, type, 1, NULL, NULL, NULL, NULL), MPI_ERR_TYPE,
        "on rank 1");
  FAILS(typeflat_file_read_pieces_all(file, -rank, pieces, MPI_STATUS_IGNORE), MPI_ERR_COUNT, "on rank 1");
  FAILS(typeflat_file_read_pieces_all(file, 1, rank == 0 ? pieces : NULL, MPI_STATUS_IGNORE), MPI_ERR_BUFFER,
        "on rank 1");
  OK(typeflat_file_close(&file));
}

int main(void) {
  const int rank = start_mpi();
  typeflat_layout spaced = NULL;
  OK(typeflat_flatten(MPI_INT, &integer));
  OK(typeflat_layout_resized(integer, 0, 8, &spaced));
  test_builders();
  test_selecting_builders();
  test_copies(spaced);
  test_files(rank, "c_test.dat");
  test_layouts_in_files(rank, spaced, "c_test_layouts.dat");
  test_zeroed_handles(rank, "c_test_zeroed.dat");
  OK(typeflat_layout_free(&spaced));
  OK(typeflat_layout_free(&integer));
  return MPI_Finalize();
}
