#include "stream.hpp"

namespace typeflat::detail {

void Stream::find_piece() {
  while (!rest_.empty()) {
    const int64_t lower = rest_.lower();
    piece_ = schedule_->piece_from(domain_, lower);
    if (piece_.round == no_round || piece_.range.lower == lower) return;
    rest_ = rest_.from(piece_.range.lower);
  }
  piece_ = {};
}

Stretch Stream::take(int64_t most) {
  Stretch taken = rest_.below(piece_.range.upper);
  rest_.begin = taken.end = taken.begin + std::min(taken.size(), most);
  find_piece();
  return taken;
}

int64_t next_round(std::span<const Stream> streams) {
  return streams.empty() ? no_round : std::ranges::min_element(streams, {}, &Stream::round)->round();
}

Workload Workload::of(std::vector<Stream> streams) {
  Workload most;
  for (int64_t round = 0; (round = next_round(streams)) != no_round; ++most.rounds) {
    int64_t bytes = 0;
    int64_t portions = 0;
    for (Stream& stream : streams) {
      for (; stream.round() == round; ++portions) bytes += stream.take().size();
    }
    most.bytes = std::max(most.bytes, bytes);
    most.portions = std::max(most.portions, portions);
  }
  return most;
}

Parcels::Parcels(const Schedule& schedule, std::vector<Stream> streams)
    : streams_(std::move(streams)), message_size_(schedule.message_size()), round_(next_round(streams_)) {
  int64_t most_in_domain = 0;
  for (auto first = streams_.begin(), last = first; first != streams_.end(); first = last) {
    last = std::find_if(first, streams_.end(),
                        [&](const Stream& next) { return next.domain() != first->domain(); });
    most_in_domain = std::max(most_in_domain, last - first);
  }
  parts_.reserve(as_size(most_in_domain * schedule.most_pieces_in_round()));
  pop();
}

void Parcels::pop() {
  parts_.clear();
  size_ = 0;
  while (round_ != no_round && size_ < message_size_) {
    if (size_ > 0 && (next_ == streams_.size() || streams_[next_].domain() != domain())) return;
    if (next_ == streams_.size()) {
      next_ = 0;
      round_ = next_round(streams_);
    } else if (streams_[next_].round() != round_) {
      ++next_;
    } else {
      size_ += parts_.emplace_back(Part{next_, streams_[next_].take(message_size_ - size_)}).stretch.size();
    }
  }
}

}  // namespace typeflat::detail
