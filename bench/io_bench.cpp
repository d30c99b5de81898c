#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "method.hpp"

namespace typeflat::bench {
namespace {

/// Checks that every method leaves the same file. Each rank hashes one part.
class SameFile {
 public:
  void check(const ScratchFile& scratch, const std::string& method) {
    MPI_Barrier(MPI_COMM_WORLD);
    const auto size = static_cast<int64_t>(std::filesystem::file_size(scratch.path()));
    std::string part(at((size / world_size()) + 1), '\0');
    std::ifstream(scratch.path(), std::ios::binary)
        .seekg(std::ssize(part) * world_rank())
        .read(part.data(), std::ssize(part));
    const std::size_t hash = std::hash<std::string>()(part);
    require(hash == hash_.value_or(hash), "the file that " + method + " wrote");
    hash_ = hash;
  }

 private:
  std::optional<std::size_t> hash_;
};

/// A workload's buffer, with data that differs between ranks.
struct Memory {
  Layout layout;
  std::span<std::byte> bytes;
  Bytes values;

  explicit Memory(const Workload& work)
      : layout(contiguous(work.count, flatten(work.memory_type))),
        bytes(shared_buffer(0, layout.true_upper_bound())),
        values(Random(world_rank()).bytes(layout.size())) {
    unpack(layout, values, bytes.data(), 1);
  }
  void erase() const { fill(layout, bytes.data(), 1, std::byte{}); }
  void check(const std::string& method) const {
    const auto found = shared_buffer(1, layout.size());
    pack(layout, bytes.data(), 1, found);
    require(std::memcmp(found.data(), values.data(), found.size()) == 0, "the data that " + method + " read");
  }
};

/// A hypervisor may take back pages that lie free, and the first write to one then costs five times as much.
/// Filling and deleting a file just before a run gives every method pages that are present.
void warm_free_pages(int64_t size) {
  const ScratchFile scratch({}, MPI_COMM_SELF);
  const auto chunk = shared_buffer(2, 4 * mib);
  std::ofstream out(scratch.path(), std::ios::binary);
  for (int64_t done = 0; done < 4 * size; done += std::ssize(chunk))
    out.write(reinterpret_cast<const char*>(chunk.data()), std::ssize(chunk));
  MPI_Barrier(MPI_COMM_WORLD);
}

void time_workload(Samples& samples, const std::string& method, Method& io, const Workload& work,
                   const Memory& memory) {
  samples["write_" + method].push_back(time_collective([&] {
    io.view(work);
    io.play(true, memory.bytes.data(), work);
  }));
  memory.erase();
  samples["read_" + method].push_back(time_collective([&] { io.play(false, memory.bytes.data(), work); }));
  memory.check(method);
}

void race_workload(Figures& figures, const std::string& name, int64_t size) {
  Samples samples;
  SameFile same_file;
  for (int round = 0; round < 9; ++round) {
    for (const std::string method : {"default", "tuned", "staged", "file", "contiguous"}) {
      // Slow methods get fewer rounds, and staging is only of use where memory has gaps.
      if (const auto& earlier = samples["write_" + method];
          !earlier.empty() && std::ranges::min(earlier) * round > 1)
        continue;
      HostTypes host;
      Workload work = make_workload(host, name, size);
      HostTypes other_host;
      const Workload twin = make_workload(other_host, name, size);  // Keeps the timed types out of the cache.
      const int64_t bytes = flatten(twin.memory_type).size() * twin.count;
      if (method == "staged" && flatten(twin.memory_type).is_contiguous(twin.count)) continue;
      if (method == "contiguous") {
        int64_t largest = bytes * work.steps / 8 * 8;
        MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
        work = make_workload(host, method, largest);
      }
      const Memory memory(method == "contiguous" ? work : twin);
      warm_free_pages(size);
      const ScratchFile scratch;
      const auto io = open_with(method, scratch);
      time_workload(samples, method, *io, work, memory);
      if (round == 0 && method != "contiguous") same_file.check(scratch, method);
      figures["bytes"] = static_cast<double>(bytes * twin.steps);
    }
  }
  std::erase_if(samples, [](const auto& entry) { return entry.second.empty(); });
  record(figures, samples);
}

/// typeflat through each way in, taking turns to go first.
void race_io_ways(Figures& figures, const std::string& name, int64_t size) {
  Samples samples;
  SameFile same_file;
  std::array<std::string, 4> methods{"file", "c", "fortran", "drop_in"};
  HostTypes twins;
  const Memory memory(make_workload(twins, name, size));
  for (int round = 0; round < 12; ++round) {
    std::ranges::rotate(methods, methods.begin() + 1);
    for (const std::string& method : methods) {
      HostTypes host;
      const Workload work = make_workload(host, name, size);
      const ScratchFile scratch;
      const auto io = open_with(method, scratch);
      time_workload(samples, method, *io, work, memory);
      if (round == 0) same_file.check(scratch, method);
    }
  }
  for (const auto& [label, seconds] : samples) figures[label] = std::ranges::min(seconds);
}

/// As HDF5 and PnetCDF do it: new types and a new view for every transfer. Another size in between defeats
/// every cache.
void race_cycles(Figures& figures, const std::string& name, int64_t size) {
  Samples samples;
  const std::array<ScratchFile, 2> scratches;
  const auto host_io = open_with("default", scratches[0]);
  const auto file_io = open_with("file", scratches[1]);
  const std::vector<std::pair<std::string, int64_t>> calls{
      {"write_", size}, {"other_", size / 2}, {"read_", size}, {"other_", size / 2}};
  HostTypes largest;
  const auto memory =
      shared_buffer(0, flatten(make_workload(largest, name, 2 * size).memory_type).extent() + (4 * size));
  for (int round = 0; round < (size < mib ? 201 : 31); ++round) {
    for (const auto& [method, io] : {std::pair("default", host_io.get()), std::pair("file", file_io.get())}) {
      for (const auto& [direction, bytes] : calls) {
        samples[direction + method].push_back(time_collective([&] {
          HostTypes host;
          const Workload work = make_workload(host, name, bytes);
          io->view(work);
          const bool writes = direction == "write_";
          io->play(writes, (writes ? memory : shared_buffer(1, std::ssize(memory))).data(), work);
        }));
      }
    }
  }
  require(scratches[0].contents() == scratches[1].contents(), "the file after small cycles");
  record(figures, samples);
}

/// The peer sorts the list, describes memory to match, and moves all variables through one view.
void move_sorted(Method& io, bool writes, const DecompositionMap& map, MPI_Datatype element, int variables,
                 std::byte* memory) {
  std::vector<std::array<int, 3>> runs;
  int count = 0;
  for (const auto [offset, length] : map.requests) {
    runs.push_back({static_cast<int>(offset), static_cast<int>(length),
                    std::exchange(count, count + static_cast<int>(length))});
  }
  std::ranges::sort(runs);
  std::array<Ints, 3> columns;
  for (const auto& run : runs) {
    for (std::size_t i = 0; i < run.size(); ++i) columns[i].push_back(run[i]);
  }
  HostTypes host;
  const auto list = [&](const Ints& starts, int64_t elements) {
    MPI_Datatype type =
        host.make(MPI_Type_indexed, static_cast<int>(runs.size()), columns[1], starts, element);
    return HostTypes::committed(
        host.make(MPI_Type_create_resized, type, 0, elements * flatten(element).size()));
  };
  const Workload work{list(columns[2], count), variables, element, list(columns[0], map.elements)};
  io.view(work);
  io.play(writes, memory, work);
}

template <class Buffer>
std::vector<Piece<Buffer>> pieces_of(Buffer memory, const List& requests, int variables,
                                     int64_t variable_size) {
  const Layout request = from_segments(requests);
  std::vector<Piece<Buffer>> pieces;
  pieces.reserve(at(variables));
  for (int64_t i = 0; i < variables; ++i) {
    auto* const start = static_cast<std::byte*>(const_cast<void*>(memory)) + (i * request.size());
    pieces.push_back({start, request.size(), MPI_BYTE, request, i * variable_size});
  }
  return pieces;
}

void race_map(Figures& figures, const std::string& path, int64_t element_size) {
  constexpr int variables = 100;
  const DecompositionMap map = read_map(path);
  List in_bytes = map.requests;
  for (Segment& request : in_bytes) request = {request.offset * element_size, request.length * element_size};
  const int64_t size = from_segments(in_bytes).size();
  Bytes memory = Random(world_rank()).bytes(size * variables);
  const int64_t variable_size = map.elements * element_size;
  MPI_Datatype element = element_size == 8 ? MPI_DOUBLE : MPI_FLOAT;
  Samples samples;
  for (int round = 0; round < 7; ++round) {
    for (const std::string method : {"default", "file"}) {
      warm_free_pages(std::ssize(memory));
      const ScratchFile scratch;
      const auto io = open_with(method, scratch);
      File* const file = io->file();
      samples["write_" + method].push_back(time_collective([&] {
        if (file == nullptr) return move_sorted(*io, true, map, element, variables, memory.data());
        file->write_all(pieces_of<const void*>(memory.data(), in_bytes, variables, variable_size));
      }));
      Bytes found(memory.size());
      samples["read_" + method].push_back(time_collective([&] {
        if (file == nullptr) return move_sorted(*io, false, map, element, variables, found.data());
        file->read_all(pieces_of<void*>(found.data(), in_bytes, variables, variable_size));
      }));
      require(found == memory, "the data that " + method + " read");
      if (round > 0) continue;
      // Files cannot be compared whole, since ROMIO leaves arbitrary bytes in the holes of a new one.
      const Bytes contents = scratch.contents();
      std::ranges::fill(found, std::byte{});
      pack(resized(from_segments(in_bytes), 0, variable_size), contents.data(), variables, found);
      require(found == memory, "the file that " + method + " wrote");
    }
  }
  record(figures, samples);
}

/// The most that any rank adds to its memory or sends, in a write and a read.
void count_costs(Figures& figures, const std::string& name, int64_t size) {
  HostTypes host;
  const Workload work = make_workload(host, name, size);
  const Layout layout = contiguous(work.count, flatten(work.memory_type));
  Bytes memory(at(layout.true_upper_bound()), static_cast<std::byte>(world_rank() + 1));
  const ScratchFile scratch;
  const auto io = open_with("file", scratch);
  IoReport report;
  const double added = added_memory([&] {
    io->view(work);
    io->play(true, memory.data(), work);
    report = io->file()->last_report();
    fill(layout, memory.data(), 1, std::byte{});
    io->play(false, memory.data(), work);
  });
  require(std::ranges::count(memory, static_cast<std::byte>(world_rank() + 1)) == std::ssize(memory),
          "the data read back");
  const auto most = [&](const char* figure, auto own) {
    auto value = static_cast<double>(own);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    figures[figure] = value;
  };
  most("added_memory", added);
  most("messages", report.messages);
  most("metadata_messages", report.metadata_messages);
  most("metadata_bytes", report.metadata_bytes);
}

}  // namespace

void add_io_cases() {
  const int64_t size = std::stoll(setting("TYPEFLAT_BENCH_MIB", "32")) * mib;
  for (const std::string& name : workload_names()) {
    add_case("io/" + name, [=](Figures& figures) { race_workload(figures, name, size); });
    add_case("io_ways/" + name, [=](Figures& figures) { race_io_ways(figures, name, size / 4); });
    add_case("costs/" + name, [=](Figures& figures) { count_costs(figures, name, size); });
  }
  for (const std::string name : {"contiguous", "block3d", "pencil", "cyclic8"}) {
    for (const int64_t small : {4 * kib, 64 * kib, mib}) {
      add_case("cycle/" + name + '/' + std::to_string(small),
               [=](Figures& figures) { race_cycles(figures, name, small); });
    }
  }
  std::istringstream maps(setting("TYPEFLAT_BENCH_MAPS", ""));
  for (std::string path, element_size;
       std::getline(maps, path, ':') && std::getline(maps, element_size, ',');) {
    add_case("map/" + std::filesystem::path(path).stem().string(),
             [=](Figures& figures) { race_map(figures, path, std::stoll(element_size)); });
  }
}

}  // namespace typeflat::bench
