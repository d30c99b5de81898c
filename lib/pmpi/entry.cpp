#include "calls.h"
#include "data_access.hpp"
#include "file_control.hpp"
#include "opening.hpp"
#include "packing.hpp"
#include "requests.hpp"
#include "stopwatch.hpp"
#include "views.hpp"

// What the shim looks up in the engine.
namespace typeflat::pmpi {
namespace {

using Function = void (*)();

template <class Signature, auto Serve, int Index>
struct Entry;

template <class Result, class... Arguments, auto Serve, int Index>
struct Entry<Result(Arguments...), Serve, Index> {
  static_assert(sizeof...(Arguments) <= 7, "the shim forwards no more");
  static inline std::atomic<Result (*)(Arguments...)> host;

  static Result call(Arguments... arguments) {
    return Serve(host.load(std::memory_order_relaxed), arguments...);
  }
  static Function bind(Function hosts) {
    host = reinterpret_cast<Result (*)(Arguments...)>(hosts);
    return reinterpret_cast<Function>(call);
  }
};

using Binding = std::pair<std::string_view, Function (*)(Function)>;
#define BINDING(name, ...) \
  Binding{"PMPI_" #name, Entry<decltype(PMPI_##name), __VA_ARGS__, __COUNTER__>::bind},
constexpr std::array bindings{TYPEFLAT_CALLS(BINDING)};

[[gnu::constructor]] void stop_timing() { Stopwatch::is_enabled = false; }

}  // namespace

/// The function that serves `name`, and that calls `host` for what it does not.
extern "C" Function typeflat_pmpi_entry(const char* name, Function host) {
  return std::ranges::find(bindings, name, &Binding::first)->second(host);
}

extern "C" void typeflat_pmpi_start() { start_report(); }

}  // namespace typeflat::pmpi
