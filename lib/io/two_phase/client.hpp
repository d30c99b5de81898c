#pragma once

#include <map>

#include "group.hpp"
#include "memory/request.hpp"
#include "room.hpp"
#include "schedule/bundle.hpp"
#include "spare_buffers.hpp"
#include "typeflat/io_report.hpp"

namespace typeflat::detail {

/// How a rank's bytes lie in a room.
enum class Arrangement : std::uint8_t {
  Packed,
  Merged,  ///< Packed together with those of a Supplier's other members.
  AsInFile,
};

/// Asks a rank to copy some of its request to or from a room of its node.
struct Order {
  /// The request's bytes within `file`. Unless they are `Packed`, `offset` is that of position or offset 0.
  struct Item {
    Range file;
    int64_t offset;
  };

  Room::Key room;
  int64_t items_at = 0;  ///< In the room.
  int64_t items = 0;
  int64_t bytes = 0;
  Arrangement arrangement = Arrangement::Packed;
  int64_t period = 0;
  Supplier::Member member{};
  int64_t end_of_file = INT64_MAX;  ///< A read delivers nothing from here on.
};

/// The part of every rank that has data: it fills the orders of its node's servers, and needs no schedule.
class Client {
 public:
  Client(const Group& group, Flow flow, SortedRequest& request, IoReport& report, Failure& failure)
      : group_(group),
        flow_(flow),
        request_(request),
        report_(report),
        failure_(failure),
        left_(request.file().size()) {}

  [[nodiscard]] bool is_done() const { return left_ == 0; }
  [[nodiscard]] int64_t moved() const { return moved_; }

  /// Fills and answers the orders that have come.
  void progress();
  /// Returns false if this rank has failed.
  bool fill(const Order& order, std::byte* room);

  /// Where this rank's `stretch` of the file lies packed in the caller's memory, or null.
  [[nodiscard]] std::byte* in_place(const Stretch& stretch) const;
  /// Notes that `bytes` there need no order, and how many of them were `moved`.
  void skip(int64_t bytes, int64_t moved) {
    left_ -= bytes;
    moved_ += moved;
  }

 private:
  void copy(const Order& order, const Order::Item& item, std::byte* room);
  /// Copies between the request's positions from `position` on, and the bytes of `image` from `base`.
  void copy_through(Stretch image, std::byte* base, int64_t position);
  const Pattern& pattern_of(const Order& order);

  const Group& group_;
  Flow flow_;
  SortedRequest& request_;
  IoReport& report_;
  Failure& failure_;
  int64_t left_;
  int64_t moved_ = 0;
  std::map<int64_t, Room> rooms_;                           ///< By token.
  std::map<std::pair<int64_t, int64_t>, Pattern> merging_;  ///< By period and run.
  SpareBuffer staging_;
};

}  // namespace typeflat::detail
