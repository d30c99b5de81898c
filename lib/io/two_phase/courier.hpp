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
  };

  void start(Batch& batch);
  /// Returns whether the batch has gone on from copying to travelling, or the reverse.
  bool go_on(Batch& batch);
  void post(Batch& batch, bool is_whole);
  /// Fetches the parcels that the file ends in, and returns where it does.
  int64_t receive_short_ones(Batch& batch);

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
