#include "exchange_plan.hpp"

#include <climits>

#include "stopwatch.hpp"
#include "wire.hpp"

namespace typeflat::detail {
namespace {

constexpr int metadata_tag = 1;

struct Letter {
  int rank;
  std::vector<std::byte> bytes;
};

/// Delivers letters when no rank knows who writes to it, with no message between ranks that have nothing to
/// say: a rank joins a barrier once its own letters are received, and listens until that completes.
std::vector<Letter> deliver(MPI_Comm comm, const std::vector<Letter>& outgoing, Failure& failure) {
  std::vector<MPI_Request> sends(outgoing.size());
  for (std::size_t i = 0; i < outgoing.size(); ++i) {
    const auto& [rank, bytes] = outgoing[i];
    check(MPI_Issend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, metadata_tag, comm,
                     &sends[i]),
          "MPI_Issend");
  }
  std::vector<Letter> incoming;
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int has_sent = 0, is_done = 0; is_done == 0;) {
    int has_mail = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    check(MPI_Improbe(MPI_ANY_SOURCE, metadata_tag, comm, &has_mail, &message, &status), "MPI_Improbe");
    if (has_mail != 0) {
      int size = 0;
      MPI_Get_count(&status, MPI_BYTE, &size);
      failure.attempt([&] {
        incoming.push_back({status.MPI_SOURCE, std::vector<std::byte>(as_size(size))});
        check(MPI_Mrecv(incoming.back().bytes.data(), size, MPI_BYTE, &message, MPI_STATUS_IGNORE),
              "MPI_Mrecv");
      });
      // After a failure the letter is truncated away, so that its sender can go on.
      if (message != MPI_MESSAGE_NULL) MPI_Mrecv(nullptr, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    } else if (has_sent == 0) {
      check(MPI_Testall(static_cast<int>(sends.size()), sends.data(), &has_sent, MPI_STATUSES_IGNORE),
            "MPI_Testall");
      if (has_sent != 0) check(MPI_Ibarrier(comm, &barrier), "MPI_Ibarrier");
    } else {
      check(MPI_Test(&barrier, &is_done, MPI_STATUS_IGNORE), "MPI_Test");
    }
  }
  return incoming;
}

}  // namespace

Domains::Domains(const Settings& settings, int64_t lower, int64_t upper) : lower_(lower), upper_(upper) {
  const int64_t span = upper - lower;
  const int64_t least = settings.stripe > 0 ? settings.stripe : std::min<int64_t>(settings.window, 64 << 10);
  count_ = std::clamp<int64_t>(span / least, 1, std::ssize(settings.aggregators));
  size_ = divide_up(span, count_);
  alignment_ = settings.stripe == 0 && size_ >= 16 * settings.window ? settings.window : least;
}

int64_t Domains::start(int64_t index) const {
  if (index == count_) return upper_;
  const int64_t even = lower_ + std::min(index * size_, upper_ - lower_);
  return even - (even % alignment_);
}

std::pair<int64_t, int64_t> Domains::reach(int64_t index) const {
  return {lower_ + (index * size_) - alignment_,
          index + 1 == count_ ? upper_ : lower_ + ((index + 1) * size_)};
}

ExchangePlan plan_exchange(const Group& group, const Settings& settings, const Domains& domains,
                           const std::shared_ptr<const Pattern>& request, int64_t origin, IoReport& report,
                           Failure& failure) {
  ExchangePlan plan;
  plan.request = request;
  plan.origin = origin;
  const auto aggregator_of = [&](int64_t domain) {
    return settings.aggregators[as_size(domain * std::ssize(settings.aggregators) / domains.count())];
  };
  for (int64_t domain = 0; domain < domains.count(); ++domain) {
    if (aggregator_of(domain) == group.rank()) plan.own_domain = domain;
  }
  const auto add_source = [&](int rank, const Placed& part) {
    plan.sources.push_back({rank, part.offset, std::make_shared<Pattern>(part.node)});
  };

  std::vector<Letter> outgoing;
  failure.attempt([&] {
    if (!request) return;
    const Placed whole{origin, request->node()};
    for (int64_t domain = domains.first_reaching(origin);
         domain < domains.count() && domains.reach(domain).first < whole.upper(); ++domain) {
      const auto [lower, upper] = domains.reach(domain);
      const Placed part = slice(whole, position_at(whole, lower), position_at(whole, upper), Typing::Bytes)
                              .shifted(-domains.lower());
      if (!part.node) continue;
      plan.targets.push_back({aggregator_of(domain), domain});
      if (domain == plan.own_domain) {
        add_source(group.rank(), part);
        continue;
      }
      WireWriter writer;
      writer.put_pattern(part, Typing::Bytes);
      Letter letter{aggregator_of(domain), writer.take()};
      if (letter.bytes.size() > INT_MAX)
        fail(ErrorClass::Count, "a list of ", part.node->segments, " runs is too long for one aggregator");
      ++report.metadata_messages;
      report.metadata_bytes += std::ssize(letter.bytes);
      outgoing.push_back(std::move(letter));
    }
  });

  std::vector<Letter> incoming;
  {
    const Stopwatch watch(report.exchange_seconds);
    incoming = deliver(group.comm(), outgoing, failure);
  }
  failure.attempt([&] {
    for (const Letter& letter : incoming) add_source(letter.rank, WireReader(letter.bytes).get_pattern());
    std::ranges::sort(plan.sources, {}, &ExchangePlan::Source::rank);
  });
  return plan;
}

}  // namespace typeflat::detail
