#pragma once

#include "background/handover.hpp"
#include "operation/window_reader.hpp"
#include "operation/window_writer.hpp"
#include "orders.hpp"

namespace typeflat::detail {

/// Serves one domain, round by round. Each round has a slot of the room, where its node's ranks copy their
/// shares and the other nodes' messages land. The next round's data travels while the file is accessed.
class Aggregator {
 public:
  /// With a `handover`, the worker writes, and there are as many slots as its budget allows. A read that
  /// `shares_windows` puts the file itself in the room, for the ranks of the only node to take their bytes
  /// from.
  Aggregator(Party& party, const Manners& manners, bool shares_windows, const Handover* handover);

  /// False if so many ranks want the same bytes that a round would not fit in a few windows.
  [[nodiscard]] bool fits() const { return fits_; }
  /// False if there was no shared memory to be had.
  [[nodiscard]] bool has_room() const { return !fits_ || scribe_->room.data != nullptr; }
  /// Accesses the file for at most one round. Returns whether all is done, or handed over.
  bool progress();
  /// The bytes of the pieces that it has written without a gap.
  [[nodiscard]] int64_t covered() const { return handover_ == nullptr ? scribe_->covered : 0; }

 private:
  struct Portion {
    int64_t piece;  ///< Its end.
    const Source* source;
    Share share;
    bool is_in_place = false;
  };
  struct Slot {
    Orders orders;
    int64_t offset;  ///< In the room.
    Messages messages{};
    std::vector<Portion> portions{};
    int64_t end_of_file = INT64_MAX;
    Worker::Ticket written = 0;
  };
  /// What writing needs, which may go on after the call.
  struct Scribe {
    Room room;
    std::shared_ptr<const ExchangePlan> plan;
    WindowWriter writer;
    bool is_known_dense;
    std::vector<Share> shares{};
    int64_t covered = 0;

    void write(std::span<const Portion> portions);
  };

  [[nodiscard]] int64_t count_slots(const Workload& sizes, int64_t slot_size) const;
  /// Takes the next round's portions, by source.
  void lay_out(Slot& slot);
  /// Calls `visit(courier, data, size)` for each message from or to another node.
  template <class Visit>
  void for_each_parcel(std::span<const Portion> portions, Visit visit) const;

  bool progress_writing();
  void start_writing(Slot& slot);
  void finish_writing(Slot& slot);
  bool progress_reading();
  void read_packed(Slot& slot);
  void read_windows(Slot& slot);

  Party& party_;
  const Handover* handover_;
  bool shares_windows_;
  bool fits_ = true;
  std::vector<Stream> streams_;
  int64_t round_;
  WindowReader reader_;
  std::shared_ptr<Scribe> scribe_;
  int64_t room_size_ = 0;
  std::vector<Slot> slots_;
  std::size_t started_ = 0;
  std::size_t finished_ = 0;
};

}  // namespace typeflat::detail
