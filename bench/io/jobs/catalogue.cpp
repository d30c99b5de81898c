#include "catalogue.hpp"

#include <algorithm>
#include <array>

namespace typeflat::bench::jobs {
namespace {

/// Builds one rank's part. All ranks make the same draws, in the same order.
class Author {
 public:
  Author(HostTypes& host, int rank, int64_t seed) : host_(host), rank_(rank), random_(seed) {}

  Part take() { return std::move(part_); }

  void equal_blocks(int64_t total, int files = 1) {
    part_.files = files;
    const int64_t begin = total * rank_ / ranks_;
    transfer(begin, static_cast<int>((total * (rank_ + 1) / ranks_) - begin), MPI_BYTE);
  }

  void contiguous() { equal_blocks(int64_t{size_} * ranks_); }
  void interleaved() { in_turn(draw(5, 20), MPI_FLOAT, size_); }
  void blocks3d() {
    const int planes = draw(48, 96);
    const int columns = draw(48, 128);
    side_by_side({planes, size_ / (8 * planes * columns), columns}, MPI_DOUBLE);
  }

  void mesh() {
    const int longest = draw(6, 16);
    Ints lengths;
    Ints starts;
    for (int next = 0; next < size_ / 8 * ranks_;) {
      const int length = draw(1, longest);
      if (draw(0, ranks_ - 1) == rank_) {
        lengths.push_back(length);
        starts.push_back(next);
      }
      next += length;
    }
    fill_view(0, MPI_DOUBLE,
              host_.make(MPI_Type_indexed, static_cast<int>(starts.size()), lengths, starts, MPI_DOUBLE));
  }

  void records() {
    const int variables = draw(4, 8);
    const int run = draw(200, 320);
    const int count = size_ / (4 * run * variables);
    for (int64_t variable = 0; variable < variables; ++variable) {
      fill_view(((variable * ranks_) + rank_) * run * 4, MPI_FLOAT,
                host_.make(MPI_Type_vector, count, run, variables * ranks_ * run, MPI_FLOAT));
    }
  }

  void rectangle() {
    const int columns = draw(500, 900);
    const int width = columns * draw(30, 50) / 100;
    const int margin = draw(1, 50);
    const int rows = size_ / (8 * columns);
    const int all_rows = (rows * ranks_) + (2 * margin);
    fill_view(0, MPI_DOUBLE,
              box({all_rows, columns}, {rows, width}, {margin + (rows * rank_), draw(1, columns - width)}));
    part_.existing_size = int64_t{8} * all_rows * columns;
  }

  void field() {
    const int length = draw(2, 6);
    one_of_each(length, 3, MPI_FLOAT, size_);
  }

  void column_blocks() {
    const int columns = draw(96, 256);
    side_by_side({size_ / (8 * columns), columns}, MPI_DOUBLE);
    part_.form = Form::Independent;
  }

  void small_variables() {
    int64_t start = 0;
    for (int left = draw(200, 400); left > 0; --left) {
      const int count = draw(128, 1024);
      transfer(start + (int64_t{8} * count * rank_), count, MPI_DOUBLE);
      start += int64_t{8} * count * ranks_;
    }
  }

  void small_2d_variables() {
    int64_t start = 0;
    for (int left = draw(200, 400); left > 0; --left)
      start += side_by_side({draw(16, 48), draw(16, 48)}, MPI_FLOAT, start);
  }

  void bulk_and_strided() {
    const int64_t total = draw(112, 144) * mib * ranks_;
    const int stride = draw(2, 64);
    equal_blocks(total);
    fill_view(total + (int64_t{8} * stride * rank_), MPI_DOUBLE,
              host_.make(MPI_Type_vector, draw(80, 120), 1, stride * ranks_, MPI_DOUBLE));
  }

  void every_other() {
    one_of_each(1, 2, MPI_DOUBLE, draw(7'000'000, 9'000'000));
    part_.form = Form::Independent;
  }

  void columns() {
    const int width = draw(400, 700);
    const int rows = size_ / (8 * width);
    const int count = draw(40, 60);
    for (int i = 0; i < count; ++i)
      fill_view(0, MPI_DOUBLE, box({rows * ranks_, width}, {rows, 1}, {rows * rank_, i * width / count}));
    part_.existing_size = int64_t{8} * rows * ranks_ * width;
  }

  void segments() {
    const int length = 128 * draw(3, 5);
    in_turn(length, MPI_DOUBLE, draw(56, 72) * mib);
  }

  void uncached_strided() {
    const int length = draw(1, 8);
    const int stride = draw(12, 20) * static_cast<int>(kib);
    one_of_each(length, stride / (8 * length), MPI_DOUBLE, draw(56, 72) * mib);
    part_.form = Form::Independent;
    part_.is_uncached = true;
  }

  void ior_view() {
    const int length = 128 * draw(6, 10);
    const int calls = draw(1500, 2500);
    view(int64_t{length} * rank_, MPI_BYTE,
         host_.make(MPI_Type_vector, calls, length, length * ranks_, MPI_BYTE));
    for (int64_t call = 0; call < calls; ++call) transfer(call * length, length, MPI_BYTE);
  }

  /// HDF5 sets a view before every collective transfer, and the plain one after it.
  void ior_hdf5() {
    constexpr int64_t header = 2048;
    const int count = 128 * draw(3, 5);
    const int calls = draw(400, 600);
    for (int call = 0; call < calls; ++call) {
      fill_view(header, MPI_BYTE,
                box({calls * ranks_ * count}, {count}, {((call * ranks_) + rank_) * count}));
      view(0, MPI_BYTE, MPI_BYTE);
    }
  }

  void small_files() {
    const int files = draw(40, 60);
    equal_blocks(int64_t{8} * draw(32, 512) * ranks_, files);
  }

  void nonblocking_blocks3d() {
    blocks3d();
    part_.form = Form::Nonblocking;
  }

  void nonblocking_small() {
    const int run = draw(6, 10);
    const int side = draw(28, 36);
    in_turn(run, MPI_DOUBLE, int64_t{8} * side * side * side / ranks_);
    part_.form = Form::Nonblocking;
    part_.files = draw(40, 60);
  }

  void particles() {
    constexpr int fields = 6;
    const int count = draw(900'000, 1'100'000);
    Ints ids = counting(count * ranks_);
    random_.shuffle(ids);
    List map;
    for (const int64_t id : std::span(ids).subspan(at(count) * at(rank_), at(count)))
      map.push_back({8 * id, 8});
    scatter(std::move(map), MPI_DOUBLE, fields, 8 * std::ssize(ids));
    part_.is_routable = true;
  }

  void kept_particles() {
    particles();
    std::get<Scatter>(part_.steps.back()).kept = std::make_shared<Prepared>();
    part_.is_second = true;
  }

  /// A site holds an SU(3) matrix of floats for each direction.
  void lattice4d() {
    MPI_Datatype site = host_.make(MPI_Type_contiguous, 72, MPI_FLOAT);
    Ints block{0, draw(8, 14), draw(8, 14), draw(6, 12)};
    block[0] = size_ / (size_of(site) * block[1] * block[2] * block[3]);
    Ints grid(4);
    MPI_Dims_create(ranks_, 4, grid.data());
    Ints sizes(4);
    Ints starts(4);
    for (int axis = 3, rest = rank_; axis >= 0; --axis) {
      const int across = grid[at(3 - axis)];
      sizes[at(axis)] = block[at(axis)] * across;
      starts[at(axis)] = block[at(axis)] * (rest % across);
      rest /= across;
    }
    fill_view(0, MPI_FLOAT, box(sizes, block, starts, site));
  }

  /// As in a climate model's atmosphere: a rank owns scattered columns, and lists them in its own order on
  /// each level.
  void climate_map() {
    const int levels = draw(60, 80);
    const int own = draw(200, 450);
    Ints all = counting(own * ranks_);
    random_.shuffle(all);
    List map;
    for (int64_t level = 0; level < levels; ++level) {
      for (const int column : std::span(all).subspan(at(own) * at(rank_), at(own)))
        map.push_back({4 * ((level * std::ssize(all)) + column), 4});
    }
    scatter(std::move(map), MPI_FLOAT, size_ / (4 * levels * own), 4 * std::ssize(all) * levels);
  }

  /// Memory interleaves the variables in blocks with ghost cells, and the file holds one after the other.
  void flash() {
    const int variables = draw(20, 28);
    const int blocks = size_ / (8 * 512 * variables);
    MPI_Datatype variable = box({blocks, 16, 16, 16, variables}, {blocks, 8, 8, 8, 1}, {0, 4, 4, 4, 0});
    view(0, MPI_DOUBLE, box({variables, ranks_, blocks * 512}, {variables, 1, blocks * 512}, {0, rank_, 0}));
    transfer(0, 1, HostTypes::committed(host_.make(MPI_Type_create_hvector, variables, 1, 8, variable)));
  }

  /// In each row one rank has nearly everything, and the others a double.
  void unbalanced() {
    const int most = draw(200, 600);
    const int row = most + ranks_ - 1;
    fill_view(0, MPI_DOUBLE,
              box({2 * size_ / (8 * row), row}, {2 * size_ / (8 * row), rank_ == 0 ? most : 1},
                  {0, rank_ == 0 ? 0 : most + rank_ - 1}));
  }

  void sparse() {
    const int count = draw(12, 20);
    const int length = draw(256, 2048);
    const int64_t stride = draw(2000, 2400) * kib * mib / count / ranks_ / 8 * 8;
    fill_view(stride * rank_, MPI_DOUBLE,
              host_.make(MPI_Type_create_hvector, count, length, stride * ranks_, MPI_DOUBLE));
    part_.is_sparse = true;
  }

  void cyclic8() { in_turn(1, MPI_DOUBLE, size_); }

  void darray4() {
    const int side = nearest_side(size_, 4, 2) / 4 * 4;
    fill_view(0, MPI_FLOAT,
              host_.make(MPI_Type_create_darray, ranks_, rank_, 2, Ints{side, side * ranks_},
                         Ints{MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC}, Ints{MPI_DISTRIBUTE_DFLT_DARG, 4},
                         Ints{1, ranks_}, MPI_ORDER_C, MPI_FLOAT));
  }

 private:
  int draw(int low, int high) { return static_cast<int>(random_.between(low, high)); }

  MPI_Datatype box(const Ints& sizes, const Ints& subsizes, const Ints& starts,
                   MPI_Datatype type = MPI_DOUBLE) {
    return host_.make(MPI_Type_create_subarray, static_cast<int>(sizes.size()), sizes, subsizes, starts,
                      MPI_ORDER_C, type);
  }

  int64_t allocate(int64_t size) { return std::exchange(part_.memory_size, part_.memory_size + size); }

  void view(int64_t displacement, MPI_Datatype etype, MPI_Datatype filetype) {
    part_.steps.emplace_back(
        View{displacement, etype, filetype == etype ? etype : HostTypes::committed(filetype)});
  }

  void transfer(int64_t offset, int count, MPI_Datatype type) {
    MPI_Aint lower = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(type, &lower, &extent);
    part_.steps.emplace_back(Transfer{offset, allocate(count * extent), count, type});
  }

  void scatter(List map, MPI_Datatype element, int variables, int64_t variable_size) {
    const int64_t memory_offset = allocate(total_length(map) * variables);
    part_.steps.emplace_back(Scatter{std::move(map), element, variables, variable_size, memory_offset});
  }

  /// Sets a view, and moves one filetype's worth of contiguous memory.
  void fill_view(int64_t displacement, MPI_Datatype etype, MPI_Datatype filetype) {
    view(displacement, etype, filetype);
    transfer(0, size_of(filetype) / size_of(etype), etype);
  }

  /// The ranks take turns with runs of `length` elements, for `size` bytes each.
  void in_turn(int length, MPI_Datatype element, int64_t size) {
    const int64_t run = int64_t{length} * size_of(element);
    fill_view(run * rank_, element,
              host_.make(MPI_Type_vector, static_cast<int>(size / run), length, length * ranks_, element));
  }

  /// Blocks that are joined along the last axis. Returns the bytes of them all.
  int64_t side_by_side(const Ints& block, MPI_Datatype element, int64_t displacement = 0) {
    Ints sizes = block;
    Ints starts(block.size());
    sizes.back() *= ranks_;
    starts.back() = block.back() * rank_;
    MPI_Datatype filetype = box(sizes, block, starts, element);
    fill_view(displacement, element, filetype);
    return int64_t{size_of(filetype)} * ranks_;
  }

  /// One of the `fields` fields of every struct in an existing array, of which a rank has `span` bytes.
  void one_of_each(int length, int fields, MPI_Datatype element, int64_t span) {
    const int64_t field_size = int64_t{length} * size_of(element);
    const int64_t count = span / (field_size * fields);
    fill_view(((count * fields * rank_) + draw(0, fields - 1)) * field_size, element,
              host_.make(MPI_Type_vector, static_cast<int>(count), length, length * fields, element));
    part_.existing_size = count * fields * field_size * ranks_;
  }

  HostTypes& host_;
  int rank_;
  int ranks_ = world_size();
  Random random_;
  int size_ = 8 * draw(500'000, 750'000);  ///< The bytes of a rank, in most jobs.
  Part part_;
};

struct Entry {
  const char* table;
  const char* name;
  void (Author::*write)();
  const char* summary;
};

constexpr auto entries = std::to_array<Entry>({
    {"everyday", "contiguous", &Author::contiguous, "one contiguous block a rank"},
    {"everyday", "interleaved", &Author::interleaved, "ranks interleave in runs of tens of bytes"},
    {"everyday", "blocks3d", &Author::blocks3d, "3-d blocks side by side"},
    {"everyday", "mesh", &Author::mesh, "random short runs that fill the file"},
    {"everyday", "records", &Author::records, "netCDF record variables, a call each"},
    {"everyday", "rectangle", &Author::rectangle, "a rectangle inside an existing 2-d array"},
    {"everyday", "field", &Author::field, "one field of three in an existing array of structs"},
    {"everyday", "column_blocks", &Author::column_blocks, "column blocks, independently"},
    {"everyday", "small_variables", &Author::small_variables, "hundreds of variables, a small piece a rank"},
    {"everyday", "small_2d_variables", &Author::small_2d_variables, "hundreds of 2-d variables, a view each"},
    {"more", "bulk_and_strided", &Author::bulk_and_strided,
     "about 128 MiB contiguous, and 100 strided doubles"},
    {"more", "every_other", &Author::every_other, "every other double of an existing file, independently"},
    {"more", "columns", &Author::columns, "about 50 columns of an existing array, a call each"},
    {"more", "segments", &Author::segments, "segments of about 4 KiB in turn, 64 MiB a rank"},
    {"more", "uncached_strided", &Author::uncached_strided, "runs about 16 KiB apart, read from storage"},
    {"more", "ior_view", &Author::ior_view, "IOR's collective 1 KiB transfers through a view"},
    {"more", "ior_hdf5", &Author::ior_hdf5, "IOR's collective 4 KiB transfers, as HDF5 makes them"},
    {"more", "small_files", &Author::small_files, "about 50 files of a few kB"},
    {"later", "nonblocking_blocks3d", &Author::nonblocking_blocks3d, "blocks3d by a nonblocking call"},
    {"later", "nonblocking_small", &Author::nonblocking_small, "about 50 small arrays by nonblocking calls"},
    {"later", "particles", &Author::particles, "6 fields of a million particles a rank, by shuffled id"},
    {"later", "kept_particles", &Author::kept_particles, "their second file, with the list kept"},
    {"extra", "lattice4d", &Author::lattice4d, "a 4-d lattice in blocks"},
    {"extra", "climate_map", &Author::climate_map, "variables that share an unordered map like E3SM's"},
    {"extra", "flash", &Author::flash, "a FLASH checkpoint, from blocks with ghost cells"},
    {"extra", "unbalanced", &Author::unbalanced, "one rank has nearly all of each row"},
    {"extra", "sparse", &Author::sparse, "a few runs over 2 TB, in a file with holes"},
    {"extra", "cyclic8", &Author::cyclic8, "doubles dealt out singly"},
    {"extra", "darray4", &Author::darray4, "columns of floats dealt out in fours"},
});

auto written_by(const std::function<void(Author&)>& write, int64_t seed) {
  return [=](HostTypes& host, int rank) {
    Author author(host, rank, seed);
    write(author);
    return author.take();
  };
}

}  // namespace

std::vector<Job> catalogue(int64_t seed) {
  std::vector<Job> jobs;
  jobs.reserve(entries.size());
  for (const Entry& entry : entries)
    jobs.push_back({entry.table, entry.name, entry.summary, written_by(entry.write, seed)});
  return jobs;
}

Job contiguous_job(int64_t total, int files) {
  return {"", "", "", written_by([=](Author& author) { author.equal_blocks(total, files); }, 0)};
}

}  // namespace typeflat::bench::jobs
