#include <malloc.h>

#include "harness.hpp"

namespace typeflat::bench {
namespace {

void trillion_blocks(Figures& figures) {
  constexpr int n = 10000;
  constexpr int rounds = 101;
  HostTypes host;
  MPI_Datatype plane = host.make(MPI_Type_vector, n, 1, 2, host.make(MPI_Type_vector, n, 1, 2, MPI_DOUBLE));
  std::vector<MPI_Datatype> types(rounds);
  for (MPI_Datatype& type : types) type = host.make(MPI_Type_vector, n, 1, 3, plane);
  std::vector<double> times;
  times.reserve(rounds);
  const std::size_t heap = mallinfo2().uordblks;
  for (MPI_Datatype type : types) {
    const double start = MPI_Wtime();
    const Layout layout = flatten(type);
    const bool right = layout.segment_count() == int64_t{n} * n * n &&
                       layout.offset_at(layout.size() - 1) == layout.extent() - 1;
    times.push_back(MPI_Wtime() - start);
    require(right, "a trillion blocks");
  }
  figures["heap"] = static_cast<double>(mallinfo2().uordblks - heap) / rounds;
  figures["seconds"] = median(times);
}

void index_list(Figures& figures, const std::string& kind, int n) {
  Random random(n);
  Ints lengths(at(n), 1);
  Ints starts(at(n));
  for (int i = 0, end = 0; i < n; ++i) {
    if (kind == "ragged") lengths[at(i)] = static_cast<int>(random.between(1, 8));
    starts[at(i)] =
        end + (kind == "strided" ? 1 + (i % 100 == 0 ? 7 : 0) : static_cast<int>(random.between(0, 3)));
    end = starts[at(i)] + lengths[at(i)];
  }
  if (kind == "unsorted") random.shuffle(starts);
  std::vector<double> contents;
  std::vector<double> ours;
  for (int round = 0; round < 5; ++round) {
    HostTypes host;
    MPI_Datatype type = host.make(MPI_Type_indexed, n, lengths, starts, MPI_FLOAT);
    Ints integers((2 * at(n)) + 1);  // Already paged in, so that the peer's time is the least that it can be.
    MPI_Datatype child = MPI_DATATYPE_NULL;
    contents.push_back(time_collective(
        [&] { MPI_Type_get_contents(type, (2 * n) + 1, 0, 1, integers.data(), nullptr, &child); }));
    ours.push_back(time_collective([&] { flatten(type); }));
    require(flatten(type).offset_at(flatten(type).size() - 1) ==
                (int64_t{4} * (starts.back() + lengths.back())) - 1,
            "index list");
  }
  figures["per_entry"] = (median(ours) - median(contents)) / n;
}

void listing(Figures& figures, int64_t rows) {
  const Layout layout = subarray({rows, 1003, 5}, {rows, 1000, 2}, {0, 1, 1}, Layout::of<double>());
  const int64_t segments = rows * 1000;
  const Segment last{layout.true_upper_bound() - 16, 16};
  List batch(1024);
  figures["segments"] = static_cast<double>(segments);
  race(figures, {{"whole", [&] { require(layout.segment_list().back() == last, "whole list"); }},
                 {"lazy",
                  [&] {
                    int64_t total = 0;
                    for (const Segment segment : layout.segments()) total += segment.length;
                    require(total == layout.size(), "lazy list");
                  }},
                 {"batches", [&] {
                    std::size_t total = 0;
                    for (int64_t position = 0; position < layout.size();)
                      total += layout.next_segments(position, batch);
                    require(total == at(segments), "batches");
                  }}});
}

/// A struct whose fields all refer to one type.
void wide_struct(Figures& figures) {
  constexpr int n = 200000;
  Random random(n);
  HostTypes host;
  const std::vector children(n, host.make(MPI_Type_create_struct, 2, Ints{1, 1}, HostTypes::Addresses{0, 12},
                                          std::vector{MPI_DOUBLE, MPI_INT}));
  Ints lengths;
  HostTypes::Addresses starts;
  for (int64_t i = 0; i < n; ++i) {
    lengths.push_back(static_cast<int>(random.between(1, 3)));
    starts.push_back((128 * i) + (16 * random.between(0, 4)));
  }
  MPI_Datatype type = host.make(MPI_Type_create_struct, n, lengths, starts, children);
  figures["memory"] = added_memory([&] { figures["seconds"] = time_collective([&] { flatten(type); }); });
  require(flatten(type).true_upper_bound() == starts.back() + (int64_t{16} * lengths.back()),
          "a wide struct");
}

void cache_hit(Figures& figures) {
  HostTypes host;
  MPI_Datatype type = host.make(MPI_Type_vector, 10, 1, 2, MPI_INT);
  int64_t size = 0;
  race(figures, {{"seconds", [&] { size = flatten(type).size(); }}});
  require(size == 40, "cache hit");
}

}  // namespace

void add_flatten_cases() {
  add_case("flatten/trillion", trillion_blocks);
  add_case("flatten/cache_hit", cache_hit);
  add_case("flatten/wide_struct", wide_struct);
  for (const std::string kind : {"sorted", "unsorted", "ragged", "strided"}) {
    for (const int n : {1000000, 10000000}) {
      add_case("flatten/list/" + kind + '/' + std::to_string(n),
               [=](Figures& figures) { index_list(figures, kind, n); });
    }
  }
  for (const int64_t rows : {100, 10000}) {
    add_case("flatten/segments/" + std::to_string(rows * 1000),
             [=](Figures& figures) { listing(figures, rows); });
  }
}

}  // namespace typeflat::bench
