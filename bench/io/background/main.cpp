// Times nonblocking, split and write-behind calls beside their blocking forms, from before open to after
// close. usage: typeflat_background FOLDER [pause|at_once|merged] [multiple] [FILTER]
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "drop_in.hpp"

namespace typeflat::bench {
namespace {

enum class Form : std::uint8_t { Blocking, Independent, Started, StartedTogether, Split, Behind };
enum class Interface : std::uint8_t { Host, DropIn, File };

/// One call: a rank's `size` bytes from `position` of its memory, through `filetype` at `displacement`.
struct Variable {
  int64_t displacement;
  MPI_Datatype filetype;
  int64_t position;
  int size;
};

struct Job {
  std::string name;
  std::vector<Variable> variables;
};

/// `count` runs of `run` bytes, `stride` apart.
Variable runs_from(HostTypes& host, int64_t displacement, int count, int run, int64_t stride,
                   int64_t position = 0) {
  return {displacement,
          HostTypes::committed(host.make(MPI_Type_create_hvector, count, run, stride, MPI_BYTE)), position,
          count * run};
}

std::vector<Job> jobs_of(HostTypes& host, Random& random, bool are_merged) {
  const int64_t rank = world_rank();
  const int64_t ranks = world_size();
  const auto size = static_cast<int>(random.between(5 * mib, 6 * mib));
  const auto in_turn = [&](const char* name, int run) {
    return Job{name, {runs_from(host, rank * run, size / run, run, ranks * run)}};
  };
  std::vector<Job> jobs{in_turn("contiguous", size)};
  if (!are_merged) {
    jobs.push_back(in_turn("blocks", 8 * static_cast<int>(random.between(60, 120))));
    jobs.push_back(in_turn("interleaved", 8 * static_cast<int>(random.between(3, 9))));
    return jobs;
  }
  constexpr int records = 20;
  const int slab = 8 * static_cast<int>(random.between(100, 160));
  const int steps = size / records / slab;
  jobs.push_back({"20 records", {}});
  for (int64_t i = 0; i < records; ++i)
    jobs.back().variables.push_back(
        runs_from(host, ((i * ranks) + rank) * slab, steps, slab, records * ranks * slab, i * steps * slab));
  constexpr int small = 200;
  jobs.push_back({"200 variables", {}});
  for (int64_t i = 0, piece = size / small; i < small; ++i)
    jobs.back().variables.push_back(
        runs_from(host, ((i * ranks) + rank) * piece, 1, static_cast<int>(piece), 0, i * piece));
  return jobs;
}

struct Run {
  const Job& job;
  Form form;
  bool writes;
  std::string path;
  std::byte* memory;
  std::function<void()> pause;

  [[nodiscard]] int mode() const { return writes ? MPI_MODE_RDWR | MPI_MODE_CREATE : MPI_MODE_RDONLY; }
};

void through_file(const Run& run) {
  File file(MPI_COMM_WORLD, run.path, run.mode());
  std::vector<Request> requests;
  for (const auto& [displacement, filetype, position, size] : run.job.variables) {
    std::byte* const data = run.memory + position;
    const auto either = [&](auto write, auto read) {
      file.set_view(displacement, MPI_BYTE, filetype);
      return run.writes ? (file.*write)(0, data, size, MPI_BYTE) : (file.*read)(0, data, size, MPI_BYTE);
    };
    switch (run.form) {
      case Form::Blocking: either(&File::write_at_all, &File::read_at_all); break;
      case Form::Independent: either(&File::write_at, &File::read_at); break;
      case Form::Started: requests.push_back(either(&File::iwrite_at, &File::iread_at)); break;
      case Form::StartedTogether:
        requests.push_back(either(&File::iwrite_at_all, &File::iread_at_all));
        break;
      case Form::Split: either(&File::write_at_all_begin, &File::read_at_all_begin); break;
      case Form::Behind:
        requests.push_back(file.write_behind({{data, size, MPI_BYTE, filetype, displacement}}));
        break;
    }
  }
  run.pause();
  for (Request& request : requests) request.wait();
  if (run.form == Form::Split) (file.*(run.writes ? &File::write_at_all_end : &File::read_at_all_end))();
  file.close();
}

void through_mpi(const Run& run, bool drop_in) {
  const Variable& variable = run.job.variables.at(0);
  MPI_File file = MPI_FILE_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  succeed(MPI_OF(drop_in, File_open)(MPI_COMM_WORLD, run.path.c_str(), run.mode(), MPI_INFO_NULL, &file));
  succeed(MPI_OF(drop_in, File_set_view)(file, variable.displacement, MPI_BYTE, variable.filetype, "native",
                                         MPI_INFO_NULL));
  const auto either = [&](auto write, auto read, auto... result) {
    succeed(run.writes ? write(file, 0, run.memory, variable.size, MPI_BYTE, result...)
                       : read(file, 0, run.memory, variable.size, MPI_BYTE, result...));
  };
#define EITHER(start, end, ...)                     \
  either(MPI_OF(drop_in, File_##start##write##end), \
         MPI_OF(drop_in, File_##start##read##end) __VA_OPT__(, ) __VA_ARGS__)
  switch (run.form) {
    case Form::Blocking: EITHER(, _at_all, &status); break;
    case Form::Independent: EITHER(, _at, &status); break;
    case Form::Started: EITHER(i, _at, &request); break;
    case Form::StartedTogether: EITHER(i, _at_all, &request); break;
    default: EITHER(, _at_all_begin);
  }
#undef EITHER
  run.pause();
  succeed(MPI_OF(drop_in, Wait)(&request, &status));
  if (run.form == Form::Split && run.writes)
    succeed(MPI_OF(drop_in, File_write_at_all_end)(file, run.memory, &status));
  if (run.form == Form::Split && !run.writes)
    succeed(MPI_OF(drop_in, File_read_at_all_end)(file, run.memory, &status));
  succeed(MPI_OF(drop_in, File_close)(&file));
}

class Stage {
 public:
  explicit Stage(std::string folder)
      : folder_(std::move(folder)), data_(Random(world_rank()).bytes(6 * mib)) {}

  /// The seconds inside the calls, on the slowest rank. Checks the result by the blocking call of the other
  /// flow.
  double time(const Job& job, Interface interface, Form form, bool writes, double pause) {
    const std::string path = folder_ + "/typeflat-background-" + std::to_string(files_++);
    Bytes found(data_.size());
    const auto check = [&](bool as_writer) {
      through_file({job, job.variables.size() > 1 ? Form::StartedTogether : Form::Blocking, as_writer, path,
                    (as_writer ? data_ : found).data(), [] {}});
    };
    if (!writes) check(true);
    double paused = 0;
    const auto rest = [&] {
      paused = -MPI_Wtime();
      std::this_thread::sleep_for(std::chrono::duration<double>(pause));
      paused += MPI_Wtime();
    };
    const Run run{job, form, writes, path, (writes ? data_ : found).data(), rest};
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    if (interface == Interface::File) through_file(run);
    if (interface != Interface::File) through_mpi(run, interface == Interface::DropIn);
    seconds += MPI_Wtime() - paused;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (writes) check(false);
    const int64_t size = job.variables.back().position + job.variables.back().size;
    require(std::equal(found.begin(), found.begin() + size, data_.begin()), "the file holds the job");
    if (world_rank() == 0) unlink(path.c_str());
    return seconds;
  }

 private:
  std::string folder_;
  Bytes data_;
  int files_ = 0;
};

struct Row {
  const char* call;
  Form form;
  Form blocking;
  bool writes;
};
constexpr std::array rows{Row{"iwrite_at", Form::Started, Form::Independent, true},
                          Row{"iwrite_at_all", Form::StartedTogether, Form::Blocking, true},
                          Row{"write_at_all_begin", Form::Split, Form::Blocking, true},
                          Row{"write_behind", Form::Behind, Form::Blocking, true},
                          Row{"iread_at", Form::Started, Form::Independent, false},
                          Row{"iread_at_all", Form::StartedTogether, Form::Blocking, false},
                          Row{"read_at_all_begin", Form::Split, Form::Blocking, false}};

void compare(Stage& stage, const Job& job, const Job& baseline, const Row& row, std::string_view way) {
  const bool has_mpi_form = row.form != Form::Behind && job.variables.size() == 1;
  // Open MPI 4's ROMIO crashes in nonblocking collectives.
  const bool has_host_call = row.form != Form::StartedTogether || !host_name().starts_with("Open MPI 4") ||
                             setting("OMPI_MCA_io", "ompio") == "ompio";
  const bool times_host =
      has_mpi_form && has_host_call && way == "at_once" && setting("TYPEFLAT_BENCH_HOST", "1") == "1";
  std::array<std::vector<double>, 4> seconds;
  auto& [blocking, file, drop_in, host] = seconds;
  for (int repeat = 0; repeat < std::stoi(setting("TYPEFLAT_BENCH_REPEATS", "3")); ++repeat) {
    blocking.push_back(stage.time(baseline, Interface::File, row.blocking, row.writes, 0));
    const double pause = way == "pause" ? 1.5 * blocking.back() : 0;
    file.push_back(stage.time(job, Interface::File, row.form, row.writes, pause));
    if (has_mpi_form) drop_in.push_back(stage.time(job, Interface::DropIn, row.form, row.writes, pause));
    if (times_host) host.push_back(stage.time(job, Interface::Host, row.form, row.writes, pause));
  }
  if (world_rank() != 0) return;
  std::printf("%-14s %-19s %11.2f", job.name.c_str(), row.call, 1e3 * median(blocking));
  for (const std::vector<double>& times : std::span(seconds).subspan(1)) {
    if (!times.empty()) std::printf(" %8.2f", median(times) / median(blocking));
  }
  std::puts("");
}

bool suits(const Job& job, const Row& row, bool are_merged) {
  if (are_merged)
    return job.variables.size() > 1 && row.writes &&
           (row.form == Form::StartedTogether || row.form == Form::Behind);
  return row.form != Form::Started || job.name == "contiguous";
}

void measure(const std::string& folder, std::string_view way, std::string_view filter) {
  require(way == "pause" || way == "at_once" || way == "merged", "the way is pause, at_once or merged");
  HostTypes host;
  Random random(std::stoi(setting("TYPEFLAT_BENCH_SEED", "1")));
  const bool are_merged = way == "merged";
  const std::vector<Job> jobs = jobs_of(host, random, are_merged);
  Stage stage(folder);
  stage.time(jobs.back(), Interface::File, Form::StartedTogether, true, 0);
  if (world_rank() == 0)
    std::printf("Medians, as parts of File's blocking %s\n%-14s %-19s %11s %8s %8s %8s\n",
                are_merged ? "contiguous write" : "call", "job", "call", "blocking ms", "File", "drop-in",
                "host");
  for (const Job& job : jobs) {
    for (const Row& row : rows) {
      const bool is_wanted = (job.name + ' ' + row.call).find(filter) != std::string::npos;
      if (is_wanted && suits(job, row, are_merged)) compare(stage, job, are_merged ? jobs[0] : job, row, way);
    }
  }
}

}  // namespace
}  // namespace typeflat::bench

int main(int count, char** words) {
  std::vector<std::string> arguments(words + 1, words + count);
  const bool has_threads = std::erase(arguments, "multiple") > 0;
  arguments.resize(3);
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  try {
    typeflat::bench::measure(arguments[0], arguments[1], arguments[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "typeflat_background: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
