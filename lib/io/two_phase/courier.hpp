#pragma once

#include "orders.hpp"

namespace typeflat::detail {

/// Moves a node's data for some domains between its room and their aggregators on other nodes. Two batches of
/// messages take turns, so that one travels while the node's ranks copy the other.
class Courier {
 public:
  explicit Courier(Party& party);

  /// False if there was no shared memory to be had.
  [[nodiscard]] bool has_room() const { return room_.data != nullptr; }
  /// Returns whether all is done. Waits for nobody.
  bool progress();

 private:
  struct Parcel {
    int aggregator;
    std::byte* data;
    int64_t size;
  };
  struct Batch {
    Orders orders;
    int64_t offset;  ///< In the room.
    std::vector<Parcel> parcels{};
    Messages messages{};
    std::size_t arrived = 0;  ///< The parcels of a read that have.
    int64_t end_of_file = INT64_MAX;
  };

  void start(Batch& batch);
  /// Returns whether the batch has gone on from copying to travelling, or the reverse.
  bool go_on(Batch& batch);
  void post(Batch& batch, bool is_whole);
  /// Fetches those that the file ends in, and notes where it does.
  bool have_parcels_come(Batch& batch);

  Party& party_;
  Parcels parcels_;
  int64_t most_items_;
  Room room_;
  std::vector<Batch> batches_;
  /// Batches pass each stage in order. These count those that have.
  std::size_t started_ = 0;
  std::size_t gone_on_ = 0;
  std::size_t finished_ = 0;
};

}  // namespace typeflat::detail
