#include "two_phase.hpp"

#include "stopwatch.hpp"

namespace typeflat::detail {
namespace {

constexpr int data_tag = 2;
constexpr int64_t never = INT64_MAX;
/// A client with more than this to pack in one round sends it in several batches.
constexpr int64_t most_in_batch = int64_t{2} << 20;

}  // namespace

void TwoPhase::advance(Stream& stream) const {
  stream.round = stream.rest.empty() ? never : (stream.rest.lower() - stream.start) / settings_.window;
}

Stretch TwoPhase::take(Stream& stream) const {
  const int64_t lower = stream.start + (stream.round * settings_.window);
  const Stretch taken = stream.rest.take_below(lower + std::min(settings_.window, INT64_MAX - lower));
  advance(stream);
  return taken;
}

int64_t TwoPhase::next_round(const std::vector<Stream>& streams) {
  return streams.empty() ? never : std::ranges::min(streams, {}, &Stream::round).round;
}

int64_t TwoPhase::largest_round(std::vector<Stream> streams) const {
  int64_t largest = 0;
  for (int64_t round = 0; (round = next_round(streams)) != never;) {
    int64_t bytes = 0;
    for (Stream& stream : streams) bytes += stream.round == round ? take(stream).size() : 0;
    largest = std::max(largest, bytes);
  }
  return largest;
}

bool TwoPhase::prepare(Direction direction, const ExchangePlan& plan, const Domains& domains,
                       const Stretch& request, const TypedBuffer& memory) {
  direction_ = direction;
  memory_ = &memory;
  const auto stream_in = [&](int64_t domain, int rank, Stretch stretch) {
    stretch.take_below(domains.start(domain));
    Stream stream{rank, domains.start(domain), stretch.below(domains.start(domain + 1))};
    advance(stream);
    return stream;
  };
  sources_.clear();
  for (const auto& [rank, offset, pattern] : plan.sources) {
    const int64_t origin = domains.lower() + offset;
    sources_.push_back(stream_in(plan.own_domain, rank, {pattern.get(), origin, 0, pattern->node()->size}));
    if (rank == group_.rank()) own_shift_ = request.below(origin).end;
  }
  targets_.clear();
  for (const auto [rank, domain] : plan.targets) {
    if (rank != group_.rank()) targets_.push_back(stream_in(domain, rank, request));
  }

  const int64_t served = largest_round(sources_);
  if (served > settings_.window + most_in_batch) return false;
  const int64_t own = memory.is_contiguous()
                          ? 0
                          : std::min(largest_round(targets_), std::max(most_in_batch, settings_.window));
  const auto reserve = [](Batch& batch, int64_t bytes, std::size_t messages) {
    batch.buffer.make_room(bytes);
    batch.shares.reserve(messages);
    batch.ranks.reserve(messages);
    batch.requests.reserve(messages);
  };
  for (Round& round : rounds_) {
    reserve(round.served, served, sources_.size());
    reserve(round.own, own, targets_.size());
  }
  statuses_.resize(targets_.size());
  return true;
}

void TwoPhase::post(Batch& batch, const Share& share, int rank, bool sends) {
  const Stopwatch watch(report_.exchange_seconds);
  const auto size = static_cast<int>(share.stretch.size());
  MPI_Request* const request = &batch.requests.emplace_back();
  if (sends) {
    check(MPI_Isend(share.packed, size, MPI_BYTE, rank, data_tag, group_.comm(), request), "MPI_Isend");
    ++report_.messages;
  } else {
    check(MPI_Irecv(share.packed, size, MPI_BYTE, rank, data_tag, group_.comm(), request), "MPI_Irecv");
  }
}

void TwoPhase::wait(Batch& batch, MPI_Status* statuses) {
  if (batch.requests.empty()) return;
  const Stopwatch watch(report_.exchange_seconds);
  check(MPI_Waitall(static_cast<int>(batch.requests.size()), batch.requests.data(), statuses), "MPI_Waitall");
  batch.requests.clear();
}

/// Packs or unpacks a share of this rank's request, unless it is used in place.
void TwoPhase::copy(const Share& share) {
  moved_ += share.stretch.size();
  if (memory_->is_contiguous()) return;
  const Stopwatch watch(report_.copy_seconds);
  memory_->run(direction_, share.packed, share.stretch.begin, share.stretch.end);
}

Share TwoPhase::as_own(const Share& served) const {
  return {{nullptr, 0, served.stretch.begin + own_shift_, served.stretch.end + own_shift_}, served.packed};
}

void TwoPhase::start_serving(Batch& batch, int64_t round, Failure& failure) {
  wait(batch);
  batch.shares.clear();
  batch.ranks.clear();
  std::byte* room = batch.buffer.data();
  for (Stream& source : sources_) {
    if (source.round != round) continue;
    const Stretch stretch = take(source);
    const bool is_in_place = source.rank == group_.rank() && memory_->is_contiguous();
    batch.shares.push_back({stretch, is_in_place ? memory_->memory() + own_shift_ + stretch.begin
                                                 : std::exchange(room, room + stretch.size())});
    batch.ranks.push_back(source.rank);
  }
  if (batch.shares.empty()) return;
  if (direction_ == Unpack) failure.attempt([&] { windows_.read(batch.shares); });
  for (std::size_t i = 0; i < batch.shares.size(); ++i) {
    Share& share = batch.shares[i];
    // A short message tells its receiver that the data ends there.
    if (direction_ == Unpack && failure.error()) share.stretch.end = share.stretch.begin;
    if (batch.ranks[i] != group_.rank()) post(batch, share, batch.ranks[i], direction_ == Unpack);
  }
  if (const auto own = std::ranges::find(batch.ranks, group_.rank()); own != batch.ranks.end()) {
    copy(as_own(batch.shares[as_size(own - batch.ranks.begin())]));
  }
}

void TwoPhase::start_own(Batch& batch, int64_t round) {
  finish_own(batch);
  int64_t used = 0;
  for (Stream& target : targets_) {
    if (target.round != round) continue;
    Share share{take(target)};
    if (memory_->is_contiguous()) {
      share.packed = memory_->memory() + share.stretch.begin;
    } else {
      if (used + share.stretch.size() > batch.buffer.size()) {
        finish_own(batch);
        used = 0;
      }
      share.packed = batch.buffer.data() + std::exchange(used, used + share.stretch.size());
    }
    if (direction_ == Pack) copy(share);
    batch.shares.push_back(share);
    post(batch, share, target.rank, direction_ == Pack);
  }
}

void TwoPhase::finish_own(Batch& batch) {
  wait(batch, statuses_.data());
  for (std::size_t i = 0; direction_ == Unpack && i < batch.shares.size(); ++i) {
    int received = 0;
    MPI_Get_count(&statuses_[i], MPI_BYTE, &received);
    batch.shares[i].stretch.end = batch.shares[i].stretch.begin + received;
    copy(batch.shares[i]);
  }
  batch.shares.clear();
}

TwoPhase::Result TwoPhase::run(Gaps gaps, Failure& failure) {
  Result result;
  moved_ = 0;
  const auto finish = [&](Round& round) {
    if (direction_ == Unpack) return finish_own(round.own);
    wait(round.served);
    if (!round.served.shares.empty())
      failure.attempt([&] { result.covered += windows_.write(round.served.shares, gaps); });
    round.served.shares.clear();
  };
  std::size_t turn = 0;
  for (Round& round : rounds_) round.served.shares.clear();
  for (int64_t round = 0; (round = std::min(next_round(sources_), next_round(targets_))) != never;
       turn = 1 - turn) {
    // Serving comes first: the client side may have to wait for other aggregators.
    start_serving(rounds_[turn].served, round, failure);
    start_own(rounds_[turn].own, round);
    finish(rounds_[1 - turn]);
  }
  finish(rounds_[1 - turn]);
  for (Round& round : rounds_) {
    wait(round.served);
    finish_own(round.own);
  }
  result.bytes = moved_;
  return result;
}

}  // namespace typeflat::detail
