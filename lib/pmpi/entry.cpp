#include "calls.h"
#include "data_access.hpp"
#include "file_control.hpp"
#include "opening.hpp"
#include "packing.hpp"
#include "report/timed_call.hpp"
#include "requests.hpp"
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
  static inline std::atomic<const char*> name;

  [[gnu::noinline]] static Result call(Arguments... arguments) {
    return Serve(host.load(std::memory_order_relaxed), arguments...);
  }
  static Result call_timed(Arguments... arguments) {
    TimedCall timed(name);
    (timed.before(arguments), ...);
    const Result result = call(arguments...);
    (timed.after(arguments), ...);
    return result;
  }
  static Function bind(const char* profiling_name, Function hosts) {
    host = reinterpret_cast<Result (*)(Arguments...)>(hosts);
    name = profiling_name + 1;
    return reinterpret_cast<Function>(Tick::is_enabled && TimedCall::suits(profiling_name + 1) ? call_timed
                                                                                               : call);
  }
};

using Binding = std::pair<std::string_view, Function (*)(const char*, Function)>;
#define BINDING(name, ...) \
  Binding{"PMPI_" #name, Entry<decltype(PMPI_##name), __VA_ARGS__, __COUNTER__>::bind},
constexpr std::array bindings{TYPEFLAT_CALLS(BINDING)};

[[gnu::constructor]] void set_up() { read_report_settings(); }

}  // namespace

/// The function that serves `name`, and that calls `host` for what it does not.
extern "C" Function typeflat_pmpi_entry(const char* name, Function host) {
  const auto& [own_name, bind] = *std::ranges::find(bindings, name, &Binding::first);
  return bind(own_name.data(), host);  // NOLINT(bugprone-suspicious-stringview-data-usage): it is a literal.
}

extern "C" void typeflat_pmpi_start() {
  Failure().attempt([] {
    start_report();
    // A mistake in them is better shown now than at the first open, which may be on another rank.
    rules_in_environment();
  });
}

}  // namespace typeflat::pmpi
