#include "compiled_types.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <sstream>

#include "decode.hpp"
#include "layout_attribute.hpp"

namespace typeflat::pmpi {
namespace {

using namespace detail;

/// A type that is freed just after it was compiled has then cost about this part more than on the host alone.
constexpr float part_saved = 0.25F;
/// No host packs faster, so a large call pays for some compiling before it has run.
constexpr float most_bytes_a_nanosecond = 128;
/// Keeping a Layout with its type, and looking whether that is worth it.
constexpr float least_cost = 1000;
/// Smaller calls may take less time than reading the clock twice, so only one in several is timed.
constexpr int64_t least_always_timed = 16384;
constexpr unsigned uses_for_one_timed = 16;
constexpr float endless = std::numeric_limits<float>::infinity();

/// Counts the compiled types that have been freed, any of which a thread may still point to.
std::atomic<std::uint64_t> generation = 1;
constinit thread_local std::array<KnownType, 512> table{};

bool read_compiles_always() {
  const char* const setting = std::getenv("TYPEFLAT_COMPILE");
  std::istringstream words(setting != nullptr ? setting : "");
  std::string wish;
  for (char letter = 0; words >> letter;) wish += std::tolower(letter, std::locale::classic());
  if (!wish.empty() && wish != "always" && wish != "automatic")
    std::fprintf(stderr, "typeflat: ignoring TYPEFLAT_COMPILE=%s, which is not always or automatic\n",
                 setting);
  return wish == "always";
}

const bool compiles_always = read_compiles_always();

[[gnu::noinline]] const LayoutAttribute& compiled() {
  static const LayoutAttribute attribute([] { ++generation; });
  return attribute;
}

/// The two places that a handle may have.
KnownType* places_of(MPI_Datatype type) {
  const std::uint64_t hash = std::hash<MPI_Datatype>()(type) * 0x9e3779b97f4a7c15U;
  return &table[(hash >> 56) * 2];
}

/// Gives up before it has spent more than `nanoseconds`.
[[gnu::noinline]] void compile_within(KnownType& known, float nanoseconds) {
  Savings& savings = known.savings;
  try {
    // A use that the host refuses starts the savings again.
    if (savings.uses == 0) require_committed("the datatype", known.handle);
  } catch (const Error&) {
    return;
  }
  try {
    known.generation = generation;
    known.has_one_external_form.reset();
    known.layout = compiled().find(known.handle);
    if (known.layout != nullptr) return;
    Budget budget{nanoseconds - least_cost};
    if (const std::optional<Layout> layout = decode_within(known.handle, budget)) {
      known.layout = &compiled().keep(known.handle, *layout);
      return;
    }
    // The next attempt starts again, so it waits until it can go much further.
    savings.held -= static_cast<float>(budget.spent);
    savings.wanted = least_cost + static_cast<float>((2 * budget.spent) + budget.refused);
  } catch (const std::exception&) {
    savings.wanted = endless;
  }
}

}  // namespace

KnownType& know(MPI_Datatype type) {
  KnownType* known = places_of(type);
  if (known[0].handle != type) {
    if (known[1].handle != type) known[1] = std::exchange(known[0], {type});
    known += known[0].handle == type ? 0 : 1;
  }
  if (known->layout != nullptr) {
    const std::uint64_t now = generation.load(std::memory_order_acquire);
    if (known->generation == now) return *known;
    *known = {.handle = type, .generation = now, .layout = compiled().find(type)};
  }
  MPI_Count size = 0;
  MPI_Type_size_x(type, &size);
  known->size = size;
  return *known;
}

unsigned use(KnownType& known, int64_t bytes) {
  Savings& savings = known.savings;
  const float at_hand = savings.held + (static_cast<float>(bytes) * (part_saved / most_bytes_a_nanosecond));
  if (compiles_always) {
    compile(known);
  } else if (at_hand >= std::max(savings.wanted, 2 * least_cost)) {
    compile_within(known, at_hand);
  }
  ++savings.uses;
  if (bytes >= least_always_timed) return 1;
  return savings.uses % uses_for_one_timed == 0 ? uses_for_one_timed : 0;
}

void compile(KnownType& known) {
  if (known.savings.wanted != endless) compile_within(known, endless);
}

void save(MPI_Datatype type, std::chrono::nanoseconds hosts_time) {
  for (KnownType& known : std::span(places_of(type), 2)) {
    if (known.handle == type) known.savings.held += part_saved * static_cast<float>(hosts_time.count());
  }
}

void forget_uses(MPI_Datatype type) {
  for (KnownType& known : std::span(places_of(type), 2)) {
    if (known.handle == type) known.savings = {};
  }
}

int commit_type(decltype(&PMPI_Type_commit) host, MPI_Datatype* type) {
  const int code = host(type);
  if (code == MPI_SUCCESS) forget_uses(*type);
  return code;
}

}  // namespace typeflat::pmpi
