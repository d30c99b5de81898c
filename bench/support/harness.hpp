#pragma once

#include <benchmark/benchmark.h>
#include <mpi.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "measure.hpp"

namespace typeflat::bench {

/// Seconds by contender, and any other figures of one case.
using Figures = benchmark::UserCounters;

/// Registers a case that runs once. An exception ends the whole run.
void add_case(const std::string& name, const std::function<void(Figures&)>& run);

/// For inputs that nothing was tuned to.
int64_t drawn_seed();

/// Seconds by name, of which `record` keeps the medians.
using Samples = std::map<std::string, std::vector<double>>;
void record(Figures& figures, const Samples& samples);

struct Contender {
  std::string name;
  std::function<void(int64_t calls)> repeat;

  template <class Call>
  Contender(std::string label, const Call& call)
      : name(std::move(label)), repeat([call](int64_t calls) mutable {
          for (; calls > 0; --calls) {
            call();
            benchmark::ClobberMemory();
          }
        }) {}
};

/// Times the contenders in turn, round after round, and records the median seconds a call of each.
void race(Figures& figures, const std::vector<Contender>& contenders);

/// One of a few buffers of random bytes, which all cases share so that pages are faulted in only once.
std::span<std::byte> shared_buffer(std::size_t index, int64_t size);

void add_pack_cases();
void add_operation_cases();
void add_flatten_cases();
void add_selection_cases();
void add_interface_cases();
void add_lifetime_cases();
void add_growth_cases();
void add_builder_cases();
void add_geometry_cases();
void add_call_cases();
void add_feature_cases();

}  // namespace typeflat::bench
