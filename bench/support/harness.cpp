#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>

namespace typeflat::bench {
namespace {

double seconds_for(const Contender& contender, int64_t calls) {
  const auto start = std::chrono::steady_clock::now();
  contender.repeat(calls);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class SilentReporter : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

void add_case(const std::string& name, const std::function<void(Figures&)>& run) {
  const auto body = [run](benchmark::State& state) {
    while (state.KeepRunning()) run(state.counters);
  };
  benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1)->Unit(benchmark::kMillisecond);
}

int64_t drawn_seed() { return std::stoll(setting("TYPEFLAT_BENCH_SEED", "1")); }

void record(Figures& figures, const Samples& samples) {
  for (const auto& [name, seconds] : samples) figures[name] = median(seconds);
}

void race(Figures& figures, const std::vector<Contender>& contenders) {
  constexpr double least_batch = 300e-6;
  Numbers calls;
  double round_time = 0;
  for (const Contender& contender : contenders) {
    double once = seconds_for(contender, 1);
    if (once < least_batch) once = seconds_for(contender, 16) / 16;
    calls.push_back(static_cast<int64_t>(least_batch / once) + 1);
    round_time += std::max(once, least_batch);
  }
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = 0; round < (round_time < 0.02 ? 15 : 5); ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if (round_time < 0.02) contenders[i].repeat(1);  // Brings its own data back into the caches.
      samples[i].push_back(seconds_for(contenders[i], calls[i]) / static_cast<double>(calls[i]));
    }
  }
  for (std::size_t i = 0; i < contenders.size(); ++i) figures[contenders[i].name] = median(samples[i]);
}

std::span<std::byte> shared_buffer(std::size_t index, int64_t size) {
  static std::array<Bytes, 4> buffers;
  Bytes& buffer = buffers.at(index);
  if (std::ssize(buffer) < size) {
    buffer = Bytes();
    buffer = Random(static_cast<int64_t>(index)).bytes(size);
  }
  return std::span(buffer).first(at(size));
}

}  // namespace typeflat::bench

int main(int argc, char** argv) {
  using namespace typeflat::bench;
  MPI_Init(&argc, &argv);
  try {
    if (world_rank() != 0) {
      const auto is_output = [](std::string_view argument) {
        return argument.starts_with("--benchmark_out");
      };
      argc = static_cast<int>(std::remove_if(argv, argv + argc, is_output) - argv);
    }
    benchmark::Initialize(&argc, argv);
    benchmark::AddCustomContext("mpi", host_name());
    benchmark::AddCustomContext("simd", std::string(typeflat::simd_target()));
    benchmark::AddCustomContext("ranks", std::to_string(world_size()));
    if (world_size() == 1) {
      add_pack_cases();
      add_operation_cases();
      add_flatten_cases();
      add_selection_cases();
      add_interface_cases();
      add_lifetime_cases();
      add_growth_cases();
      add_builder_cases();
      add_geometry_cases();
    } else {
      add_call_cases();
      add_feature_cases();
    }
    SilentReporter silent;
    benchmark::RunSpecifiedBenchmarks(world_rank() == 0 ? nullptr : &silent);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
