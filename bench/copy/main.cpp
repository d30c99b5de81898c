#include <chrono>
#include <cstring>
#include <iostream>
#include <regex>

#include "line_toucher.hpp"
#include "odd_shapes.hpp"

// Times packing and unpacking over hundreds of drawn shapes, and prints a line of seconds for each, which
// shapes_report.py reads. The arguments name what to time beside typeflat.
namespace typeflat::bench {
namespace {

constexpr std::array<std::string_view, 4> known_rivals{"mpi", "lines", "loop", "pieces"};

struct Entrant {
  std::string_view name;
  std::function<void()> call;
  int64_t calls = 1;
  double best = 1e9;

  double seconds_a_call() const {
    const auto start = std::chrono::steady_clock::now();
    for (int64_t left = calls; left > 0; --left) call();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           static_cast<double>(calls);
  }
};

class ShapeRace {
 public:
  explicit ShapeRace(std::vector<std::string_view> rivals) : rivals_(std::move(rivals)) {}

  void run(const std::string& name, const std::string& description, const Specimen& shape) {
    const Layout layout = flatten(shape.type);
    const auto memory = room(memory_, shape.extent);
    const auto packed = room(packed_, shape.size);
    const auto size = static_cast<int>(shape.size);
    std::optional<LineToucher> toucher;
    if (is_wanted("lines")) toucher.emplace(shape, memory, packed);
    for (const bool packs : {true, false}) {
      const auto either = [&](std::string_view label, auto forth, auto back) {
        return Entrant{label, packs ? std::function<void()>(forth) : back};
      };
      int position = 0;
      std::vector entrants{either(
                               "typeflat", [&] { pack(layout, memory.data(), shape.count, packed); },
                               [&] { unpack(layout, packed, memory.data(), shape.count); }),
                           either(
                               "mpi",
                               [&] {
                                 MPI_Pack(memory.data(), shape.count, shape.type, packed.data(), size,
                                          &(position = 0), MPI_COMM_SELF);
                               },
                               [&] {
                                 MPI_Unpack(packed.data(), size, &(position = 0), memory.data(), shape.count,
                                            shape.type, MPI_COMM_SELF);
                               }),
                           either("lines", [&] { toucher->pack(); }, [&] { toucher->unpack(); })};
      if (shape.pack) {
        entrants.push_back(either(
            "loop", [&] { shape.pack(memory.data(), packed.data()); },
            [&] { shape.unpack(memory.data(), packed.data()); }));
      }
      entrants.emplace_back("pieces", [&] { in_pieces(packs, layout, shape.count, memory.data(), packed); });
      std::erase_if(entrants, [&](const Entrant& entrant) { return !is_wanted(entrant.name); });
      race(entrants);
      std::cout << name << (packs ? "/pack\t" : "/unpack\t") << description << "\tbytes=" << shape.size;
      for (const Entrant& entrant : entrants) std::cout << '\t' << entrant.name << '=' << entrant.best;
      std::cout << '\n';
    }
    check(name, shape, layout, memory.data(), packed);
  }

 private:
  [[nodiscard]] bool is_wanted(std::string_view name) const {
    return name == "typeflat" || std::ranges::count(rivals_, name) != 0;
  }

  /// Buffers are kept, so that their pages are faulted in only once.
  static std::span<std::byte> room(Bytes& buffer, int64_t size) {
    if (std::ssize(buffer) < size) {
      buffer = Bytes();
      buffer.resize(at(size + (size / 2)), std::byte{1});
    }
    return std::span(buffer).first(at(size));
  }

  static void in_pieces(bool packs, const Layout& layout, int count, std::byte* memory,
                        std::span<std::byte> packed) {
    for (int64_t done = 0; done < std::ssize(packed);) {
      const auto piece = packed.subspan(at(done), at(std::min(256 * kib, std::ssize(packed) - done)));
      done += packs ? pack_from(done, layout, memory, count, piece)
                    : unpack_from(done, layout, piece, memory, count);
    }
  }

  /// Keeps each entrant's best of a few rounds, which a busy machine disturbs least.
  static void race(std::vector<Entrant>& entrants) {
    constexpr double least_batch = 100e-6;
    constexpr double long_call = 1e-3;
    double quickest = 1e9;
    for (Entrant& entrant : entrants) {
      entrant.best = entrant.seconds_a_call();
      if (entrant.best < long_call) entrant.best = entrant.seconds_a_call();
      entrant.calls = static_cast<int64_t>(least_batch / entrant.best) + 1;
      quickest = std::min(quickest, entrant.best);
    }
    const bool is_long = quickest > long_call;
    for (int round = 0; round < (is_long ? 3 : 7); ++round) {
      for (Entrant& entrant : entrants) {
        const bool is_far_behind = entrant.best > std::max(3 * quickest, 20 * long_call);
        if (is_far_behind && round > 0) continue;
        if (entrant.best < long_call) entrant.call();  // Brings its own data back into the caches.
        entrant.best = std::min(entrant.best, entrant.seconds_a_call());
      }
    }
  }

  void check(const std::string& name, const Specimen& shape, const Layout& layout, std::byte* memory,
             std::span<std::byte> packed) {
    const auto found = room(found_, shape.size);
    random_.fill(packed);
    unpack(layout, packed, memory, shape.count);
    int position = 0;
    MPI_Pack(memory, shape.count, shape.type, found.data(), static_cast<int>(shape.size), &position,
             MPI_COMM_SELF);
    require(std::memcmp(found.data(), packed.data(), found.size()) == 0, name + "/unpack");
    std::ranges::fill(packed, std::byte{});
    pack(layout, memory, shape.count, packed);
    require(std::memcmp(found.data(), packed.data(), found.size()) == 0, name + "/pack");
  }

  std::vector<std::string_view> rivals_;
  Random random_{0};
  Bytes memory_;
  Bytes packed_;
  Bytes found_;
};

void race_all(const std::vector<std::string_view>& rivals) {
  for (const std::string_view rival : rivals) {
    if (std::ranges::count(known_rivals, rival) == 0)
      throw std::invalid_argument("'" + std::string(rival) + "' is not mpi, lines, loop or pieces");
  }
  const int64_t seed = std::stoll(setting("TYPEFLAT_BENCH_SEED", "1"));
  const std::regex filter(setting("TYPEFLAT_BENCH_FILTER", "."));
  ShapeRace race(rivals);
  std::cout << host_name() << '\t' << simd_target() << '\t' << seed << '\n';

  struct Band {
    std::string name;
    int64_t least;
    int64_t most;
    int shapes;
  };
  Random random(seed);
  for (const Band& band : {Band{"tiny", 256, 4 * kib, 8}, Band{"small", 4 * kib, 256 * kib, 10},
                           Band{"medium", 256 * kib, 4 * mib, 8}, Band{"large", 8 * mib, 40 * mib, 4}}) {
    for (const std::string& kind : odd_kinds()) {
      for (int i = 0; i < band.shapes; ++i) {
        const std::string name = "odd/" + kind + '/' + band.name + '/' + std::to_string(i);
        const int64_t size = log_between(random, band.least, band.most);
        const int64_t shape_seed = random.between(0, INT32_MAX);
        if (!std::regex_search(name, filter)) continue;
        HostTypes host;
        const OddShape shape = make_odd_shape(host, kind, size, shape_seed);
        race.run(name, shape.description, shape.specimen);
      }
    }
  }
  for (const int64_t size : {kib, 32 * kib, mib, 32 * mib}) {
    for (const std::string& family : shape_names()) {
      for (int i = 0; i < (size > mib ? 1 : 3); ++i) {
        const std::string name =
            "real/" + family + '/' + std::to_string(size / kib) + "KiB/" + std::to_string(i);
        if (!std::regex_search(name, filter)) continue;
        HostTypes host;
        const Specimen shape = make_shape(host, family, size, (10 * seed) + i);
        race.run(name, "extent " + std::to_string(shape.extent), shape);
      }
    }
  }
}

}  // namespace
}  // namespace typeflat::bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    typeflat::bench::race_all({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
