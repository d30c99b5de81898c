#include "two_phase.hpp"

#include "stopwatch.hpp"

namespace typeflat::detail {
namespace {

constexpr int64_t never = INT64_MAX;

}  // namespace

TwoPhase::TwoPhase(Channel& channel, Flow flow, Request& request, Schedule schedule, const ExchangePlan& plan,
                   const Manners& manners, IoReport& report, Failure& failure)
    : group_(channel.group),
      flow_(flow),
      request_(request),
      schedule_(std::move(schedule)),
      reader_(channel, report),
      writer_(channel, manners, report),
      report_(report),
      failure_(failure),
      is_known_dense_(plan.is_dense) {
  const Stretch& file = request.file();
  if (!file.empty()) in_place_ = request.memory().in_place();
  const int64_t own_domain = schedule_.domain_of(group_.rank()).value_or(-1);
  for (const auto& [rank, offset, pattern] : plan.sources) {
    const int64_t origin = schedule_.lower() + offset;
    sources_.push_back(stream_in(own_domain, rank, {pattern.get(), origin, 0, pattern->node()->size}));
    if (rank == group_.rank()) own_shift_ = file.below(origin).size();
  }
  for (const int64_t domain : plan.targets) {
    if (domain != own_domain) targets_.push_back(stream_in(domain, schedule_.aggregator_of(domain), file));
  }

  const int64_t window = schedule_.round_size();
  const int64_t served = measure(sources_).largest_round;
  fits_ = served <= std::max(thresholds::most_copies_exchanged * window, thresholds::most_gathered);
  if (!fits_) return;
  // A client with more than this to pack in one round sends it in several batches.
  const Sizes packed = in_place_ != nullptr ? Sizes() : measure(targets_);
  overlaps_rounds_ =
      (2 * (served + std::min(packed.largest_round, window))) + window <= channel.settings.budget;
  const int64_t own = std::clamp(overlaps_rounds_ ? window : 0, packed.largest_share, packed.largest_round);
  const auto reserve = [](Batch& batch, int64_t bytes, std::size_t messages) {
    batch.buffer.make_room(bytes);
    batch.shares.reserve(messages);
    batch.requests.reserve(messages);
  };
  for (Round& round : std::span(rounds_).first(overlaps_rounds_ ? 2 : 1)) {
    reserve(round.served, served, sources_.size());
    reserve(round.own, own, targets_.size());
  }
  statuses_.resize(std::max(sources_.size(), targets_.size()));
  ranks_.reserve(sources_.size());
}

TwoPhase::Stream TwoPhase::stream_in(int64_t domain, int rank, const Stretch& stretch) const {
  const Range range = schedule_.domain(domain);
  Stream stream{rank, domain, stretch.from(range.lower).below(range.upper)};
  find_round(stream);
  return stream;
}

void TwoPhase::find_round(Stream& stream) const {
  stream.round = stream.rest.empty() ? never : schedule_.round_of(stream.domain, stream.rest.lower());
}

Stretch TwoPhase::take(Stream& stream) const {
  const Stretch taken = stream.rest.take_below(schedule_.end_of_round(stream.domain, stream.round));
  find_round(stream);
  return taken;
}

int64_t TwoPhase::next_round(const std::vector<Stream>& streams) {
  return streams.empty() ? never : std::ranges::min(streams, {}, &Stream::round).round;
}

TwoPhase::Sizes TwoPhase::measure(std::vector<Stream> streams) const {
  Sizes sizes;
  for (int64_t round = 0; (round = next_round(streams)) != never;) {
    int64_t bytes = 0;
    for (Stream& stream : streams) {
      const int64_t share = stream.round == round ? take(stream).size() : 0;
      sizes.largest_share = std::max(sizes.largest_share, share);
      bytes += share;
    }
    sizes.largest_round = std::max(sizes.largest_round, bytes);
  }
  return sizes;
}

// A short message tells its receiver that the file ends there, or that the sender has failed.
MPI_Request TwoPhase::post(const Share& share, int rank, bool sends) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == group_.rank()) return request;
  const Stopwatch watch(report_.exchange_seconds);
  const auto size = static_cast<int>(share.stretch.size());
  if (sends) {
    check(MPI_Isend(share.packed, failure_.error() ? 0 : size, MPI_BYTE, rank, DataTag, group_.comm(),
                    &request),
          "MPI_Isend");
    ++report_.messages;
  } else {
    check(MPI_Irecv(share.packed, size, MPI_BYTE, rank, DataTag, group_.comm(), &request), "MPI_Irecv");
  }
  return request;
}

bool TwoPhase::wait(Batch& batch, bool receives) {
  if (batch.requests.empty()) return true;
  const Stopwatch watch(report_.exchange_seconds);
  const auto own = as_size(std::ranges::find(batch.requests, MPI_REQUEST_NULL) - batch.requests.begin());
  check(MPI_Waitall(static_cast<int>(batch.requests.size()), batch.requests.data(), statuses_.data()),
        "MPI_Waitall");
  batch.requests.clear();
  bool are_whole = true;
  for (std::size_t i = 0; receives && i < batch.shares.size(); ++i) {
    if (i == own) continue;
    Stretch& stretch = batch.shares[i].stretch;
    int received = 0;
    MPI_Get_count(&statuses_[i], MPI_BYTE, &received);
    are_whole = are_whole && received == stretch.size();
    stretch.end = stretch.begin + received;
  }
  return are_whole;
}

void TwoPhase::copy(std::byte* packed, int64_t position, int64_t size) {
  moved_ += size;
  if (in_place_ != nullptr || size == 0) return;
  const Stopwatch watch(report_.copy_seconds);
  failure_.attempt([&] { request_.memory().copy(flow_, packed, position, position + size); });
}

void TwoPhase::start_serving(Batch& batch, int64_t round) {
  finish_serving(batch);
  ranks_.clear();
  std::byte* room = batch.buffer.data();
  for (Stream& source : sources_) {
    if (source.round != round) continue;
    const Stretch stretch = take(source);
    const bool is_in_place = source.rank == group_.rank() && in_place_ != nullptr;
    batch.shares.push_back({stretch, is_in_place ? in_place_ + own_shift_ + stretch.begin
                                                 : std::exchange(room, room + stretch.size())});
    ranks_.push_back(source.rank);
  }
  if (batch.shares.empty()) return;
  if (flow_ == Read) failure_.attempt([&] { reader_.read(batch.shares); });
  for (std::size_t i = 0; i < batch.shares.size(); ++i)
    batch.requests.push_back(post(batch.shares[i], ranks_[i], flow_ == Read));
  if (const auto own = std::ranges::find(ranks_, group_.rank()); own != ranks_.end()) {
    const Share& share = batch.shares[as_size(own - ranks_.begin())];
    copy(share.packed, own_shift_ + share.stretch.begin, share.stretch.size());
  }
}

void TwoPhase::finish_serving(Batch& batch) {
  const bool has_all = wait(batch, flow_ == Write);
  if (flow_ == Write && has_all && !batch.shares.empty())
    failure_.attempt([&] { covered_ += writer_.write(batch.shares, is_known_dense_); });
  batch.shares.clear();
}

void TwoPhase::start_own(Batch& batch, int64_t round) {
  finish_own(batch);
  int64_t used = 0;
  for (Stream& target : targets_) {
    if (target.round != round) continue;
    Share share{take(target)};
    const int64_t size = share.stretch.size();
    const int64_t position = share.stretch.begin - request_.file().begin;
    if (in_place_ == nullptr && used + size > batch.buffer.size()) {
      finish_own(batch);
      used = 0;
    }
    share.packed =
        in_place_ != nullptr ? in_place_ + position : batch.buffer.data() + std::exchange(used, used + size);
    if (flow_ == Write) copy(share.packed, position, size);
    batch.shares.push_back(share);
    batch.requests.push_back(post(share, target.rank, flow_ == Write));
  }
}

void TwoPhase::finish_own(Batch& batch) {
  wait(batch, flow_ == Read);
  for (const Share& share : batch.shares) {
    if (flow_ == Read) copy(share.packed, share.stretch.begin - request_.file().begin, share.stretch.size());
  }
  batch.shares.clear();
}

bool TwoPhase::advance() {
  const auto finish = [&](Round& round) {
    if (flow_ == Read) return finish_own(round.own);
    finish_serving(round.served);
  };
  const int64_t round = std::min(next_round(sources_), next_round(targets_));
  if (round != never) {
    // Serving comes first: the client side may have to wait for other aggregators.
    start_serving(rounds_[turn_].served, round);
    start_own(rounds_[turn_].own, round);
  }
  if (overlaps_rounds_) turn_ = 1 - turn_;
  finish(rounds_[turn_]);
  if (round != never) return true;
  for (Round& last : rounds_) {
    finish_serving(last.served);
    finish_own(last.own);
  }
  return false;
}

bool TwoPhase::has_filled_domain() const {
  const std::optional<int64_t> own = schedule_.domain_of(group_.rank());
  if (!own) return true;
  const Range domain = schedule_.domain(*own);
  return covered_ == std::max(domain.upper, schedule_.lower()) - std::max(domain.lower, schedule_.lower());
}

}  // namespace typeflat::detail
