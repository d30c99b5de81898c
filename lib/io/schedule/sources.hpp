#pragma once

#include "bundle.hpp"
#include "stream.hpp"

// Which patterns each rank of a node needs in order to serve its domains.
namespace typeflat::detail {

/// What a rank tells a server of its node. Offsets count from the lowest of the call.
struct Notice {
  static constexpr int64_t every_domain = -1;

  int rank;        ///< The server for the sender, and the sender for the server.
  int64_t domain;  ///< A compact request is told whole, and a list in parts.
  Placed pattern;
};

/// By server.
std::vector<Notice> notices_of(const Schedule& schedule, int node, const Placed& request);

/// Bytes in one domain that come from, or go to, one place.
struct Source {
  static constexpr std::size_t another_node = SIZE_MAX;

  int64_t domain;
  int64_t offset;  ///< From the lowest of the call.
  std::shared_ptr<const Pattern> pattern;
  std::size_t supplier = another_node;
  Schedule::Place courier{};  ///< If it is on another node.

  [[nodiscard]] bool is_local() const { return supplier != another_node; }
  [[nodiscard]] Stream stream(const Schedule& schedule) const {
    return {schedule, domain, {pattern.get(), schedule.lower() + offset, 0, pattern->node()->size}};
  }
};

/// One rank's work for its node.
struct Duties {
  std::vector<Supplier> suppliers;
  /// As an aggregator, by node and then rank. Where they overlap, the later one wins.
  std::vector<Source> served;
  /// As a courier, by domain and then rank.
  std::vector<Source> carried;

  /// From the notices that the rank at `server` got, by sender.
  static Duties of(const Schedule& schedule, Schedule::Place server, std::span<const Notice> notices);
  /// Of what is carried. An aggregator knows its domain, so each names the courier's `node` instead.
  [[nodiscard]] std::vector<Notice> notices_for_aggregators(const Schedule& schedule, int node) const;
};

std::vector<Stream> streams_of(const Schedule& schedule, std::span<const Source> sources);

}  // namespace typeflat::detail
