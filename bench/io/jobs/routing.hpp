#pragma once

#include "measure.hpp"

namespace typeflat::bench::jobs {

/// Moves scattered doubles to the rank that holds their block of an array, and back, as a particle code does.
class Routing {
 public:
  /// Collective. `map` gives the bytes of this rank's doubles in an array of `total`.
  Routing(const List& map, int64_t total);

  /// This rank's block, in doubles.
  [[nodiscard]] Segment block() const { return block_; }
  void to_block(const double* own, double* block);
  void from_block(const double* block, double* own);

 private:
  /// One end of the exchange, grouped by the rank at the other.
  struct End {
    Ints counts = Ints(at(world_size()));
    Ints starts = Ints(at(world_size()));
    Ints indices;
    std::vector<double> staged;

    void allocate();
  };
  static void move(const double* source, End& from, End& to, double* destination);

  Segment block_{};
  End own_end_;
  End block_end_;
};

}  // namespace typeflat::bench::jobs
