#include "aggregator.hpp"

namespace typeflat::detail {
namespace {

/// Calls `visit` on each range of `portions` that have the same `key`.
template <class Portion, class Key, class Visit>
void for_each_alike(std::span<Portion> portions, Key key, Visit visit) {
  for (auto first = portions.begin(), last = first; first != portions.end(); first = last) {
    last = std::find_if(first, portions.end(), [&](const Portion& next) {
      return std::invoke(key, next) != std::invoke(key, *first);
    });
    visit(std::span(first, last));
  }
}

}  // namespace

Aggregator::Aggregator(Party& party, const Manners& manners, bool shares_windows, const Handover* handover)
    : party_(party),
      handover_(handover),
      shares_windows_(shares_windows),
      streams_(streams_of(party.schedule, party.plan->duties.served)),
      round_(next_round(streams_)),
      reader_(party.channel, party.report, party.prefetch) {
  const Schedule& schedule = party.schedule;
  Workload sizes = Workload::of(streams_);
  if (shares_windows)
    sizes.bytes = std::min(schedule.round_size(), schedule.section_of(streams_[0].domain()).size());
  fits_ = sizes.bytes <=
          std::max(thresholds::most_copies_exchanged * schedule.round_size(), thresholds::most_gathered);
  if (!fits_) return;
  const int64_t items = Orders::room_for(sizes.portions);
  const int64_t slot_size = items + (divide_up(sizes.bytes, 64) * 64);
  const int64_t count = count_slots(sizes, slot_size);
  if (handover != nullptr) handover->worker.await_room(count * slot_size, handover->budget);
  scribe_ = std::make_shared<Scribe>(Scribe{
      Room::take(count * slot_size, party.has_guests(party.plan->duties.served)), party.plan,
      WindowWriter(party.channel, manners, handover != nullptr ? handover->outcome->report : party.report),
      party.plan->is_dense});
  scribe_->shares.reserve(streams_.size());
  slots_.reserve(as_size(count));
  for (int64_t i = 0; i < count; ++i) {
    Slot& slot = slots_.emplace_back(
        Slot{{party, scribe_->room, i * slot_size, sizes.portions}, (i * slot_size) + items});
    slot.portions.reserve(as_size(sizes.portions));
    // A parcel that the file ends in takes three messages.
    slot.messages.reserve(3 * (std::ssize(streams_) + (sizes.bytes / schedule.message_size())));
  }
  room_size_ = count * slot_size;
}

int64_t Aggregator::count_slots(const Workload& sizes, int64_t slot_size) const {
  const int64_t window = shares_windows_ ? 0 : party_.channel.settings.window;
  int64_t count = party_.schedule.rounds_at_once(sizes.bytes, window);
  if (handover_ != nullptr)
    count = std::max(count, std::min(handover_->budget / slot_size, thresholds::most_rounds_behind));
  return std::clamp<int64_t>(sizes.rounds, 1, count);
}

bool Aggregator::progress() { return party_.flow == Write ? progress_writing() : progress_reading(); }

void Aggregator::lay_out(Slot& slot) {
  slot.portions.clear();
  slot.messages.clear();
  const Duties& duties = party_.plan->duties;
  std::byte* next = scribe_->room.data.get() + slot.offset;
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    const Source& source = duties.served[i];
    const bool is_own =
        source.is_local() && duties.suppliers[source.supplier].members[0].rank == party_.group().rank();
    while (streams_[i].round() == round_) {
      Portion portion{streams_[i].end_of_piece(), &source, {streams_[i].take()}};
      Share& share = portion.share;
      if (is_own && handover_ == nullptr && !shares_windows_)
        share.packed = party_.client.in_place(share.stretch);
      portion.is_in_place = share.packed != nullptr;
      if (!portion.is_in_place && !shares_windows_)
        share.packed = std::exchange(next, next + share.stretch.size());
      if (source.is_local() && !portion.is_in_place && !shares_windows_)
        slot.orders.add(source, share.stretch, share.packed - scribe_->room.data.get());
      slot.portions.push_back(portion);
    }
  }
  round_ = next_round(streams_);
}

template <class Visit>
void Aggregator::for_each_parcel(std::span<const Portion> portions, Visit visit) const {
  const auto courier_of = [](const Portion& portion) {
    return portion.source->is_local() ? -1 : portion.source->courier.rank;
  };
  const int64_t most = party_.schedule.message_size();
  for_each_alike(portions, courier_of, [&](std::span<const Portion> all) {
    if (all[0].source->is_local()) return;
    const std::byte* const end = all.back().share.packed + all.back().share.stretch.size();
    for (std::byte* data = all[0].share.packed; data < end; data += std::min(most, end - data))
      visit(all[0].source->courier.rank, data, std::min(most, end - data));
  });
}

bool Aggregator::progress_writing() {
  // The oldest round should not have to share the links with many others.
  constexpr std::size_t most_under_way = 2;
  if (round_ != no_round && started_ - finished_ < std::min(most_under_way, slots_.size())) {
    Slot& slot = slots_[started_ % slots_.size()];
    const auto pause = started_ == finished_ ? thresholds::longest_pause_in_exchange : Worker::Duration();
    if (handover_ == nullptr || handover_->worker.await_for(slot.written, pause)) {
      ++started_;
      start_writing(slot);
      return false;
    }
  }
  if (finished_ == started_) return round_ == no_round;
  Slot& slot = slots_[finished_ % slots_.size()];
  if (!slot.orders.are_answered() || !slot.messages.are_done()) return false;
  ++finished_;
  finish_writing(slot);
  return false;
}

void Aggregator::start_writing(Slot& slot) {
  lay_out(slot);
  for_each_parcel(slot.portions, [&](int courier, std::byte* data, int64_t size) {
    slot.messages.receive(party_.group(), courier, DataTag, data, size);
  });
  slot.orders.send();
  for (const Portion& portion : slot.portions) {
    if (portion.is_in_place) party_.client.skip(portion.share.stretch.size(), portion.share.stretch.size());
  }
}

void Aggregator::finish_writing(Slot& slot) {
  for (std::size_t i = 0; i < slot.messages.size(); ++i) {
    if (slot.messages.is_empty(i)) return;
  }
  if (!slot.orders.are_filled()) return;
  std::ranges::stable_sort(slot.portions, {}, &Portion::piece);
  party_.failure.attempt([&] {
    if (handover_ == nullptr) return scribe_->write(slot.portions);
    const bool is_last = round_ == no_round && finished_ == started_;
    const auto write = [scribe = scribe_, outcome = handover_->outcome, portions = slot.portions] {
      outcome->failure.attempt([&] { scribe->write(portions); });
    };
    slot.written = handover_->worker.add(write, is_last ? room_size_ : 0);
  });
}

void Aggregator::Scribe::write(std::span<const Portion> portions) {
  for_each_alike(portions, &Portion::piece, [&](std::span<const Portion> piece) {
    shares.clear();
    for (const Portion& portion : piece) shares.push_back(portion.share);
    covered += writer.write(shares, is_known_dense);
  });
}

bool Aggregator::progress_reading() {
  if (finished_ < started_) {
    Slot& oldest = slots_[finished_ % slots_.size()];
    if (oldest.orders.are_answered() && oldest.messages.are_done()) ++finished_;
  }
  if (round_ == no_round) return finished_ == started_;
  if (started_ - finished_ == slots_.size()) return false;
  Slot& slot = slots_[started_++ % slots_.size()];
  lay_out(slot);
  if (shares_windows_) {
    read_windows(slot);
  } else {
    read_packed(slot);
  }
  return false;
}

void Aggregator::read_packed(Slot& slot) {
  slot.end_of_file = INT64_MAX;
  party_.failure.attempt([&] {
    std::vector<Portion> portions = slot.portions;
    std::ranges::stable_sort(portions, {}, &Portion::piece);
    for_each_alike(std::span(portions), &Portion::piece, [&](std::span<const Portion> piece) {
      std::vector<Share>& shares = scribe_->shares;
      shares.clear();
      for (const Portion& portion : piece) shares.push_back(portion.share);
      if (slot.end_of_file == INT64_MAX) slot.end_of_file = reader_.read(shares);
    });
  });
  if (party_.failure.error()) slot.end_of_file = 0;
  // An empty message tells a courier that the file ends early, and two more where, and what it holds.
  for_each_parcel(slot.portions, [&](int courier, std::byte* data, int64_t size) {
    const bool is_short = slot.end_of_file != INT64_MAX;
    slot.messages.send(party_.group(), courier, DataTag, data, is_short ? 0 : size);
    party_.count_message(size);
    if (!is_short) return;
    slot.messages.send(party_.group(), courier, ShortTag, &slot.end_of_file, sizeof(slot.end_of_file));
    slot.messages.send(party_.group(), courier, ShortTag, data, size);
  });
  slot.orders.send(false, slot.end_of_file);
  for (const auto& [piece, source, share, is_in_place] : slot.portions) {
    if (is_in_place) party_.client.skip(share.stretch.size(), share.stretch.below(slot.end_of_file).size());
  }
}

void Aggregator::read_windows(Slot& slot) {
  int64_t end_of_file = INT64_MAX;
  int64_t offset = slot.offset;
  std::ranges::stable_sort(slot.portions, {}, &Portion::piece);
  for_each_alike(std::span(slot.portions), &Portion::piece, [&](std::span<const Portion> piece) {
    Range range{INT64_MAX, 0};
    for (const Portion& portion : piece)
      range = {std::min(range.lower, portion.share.stretch.lower()),
               std::max(range.upper, portion.share.stretch.upper())};
    for (const Portion& portion : piece)
      slot.orders.add(*portion.source, portion.share.stretch, offset - range.lower);
    party_.failure.attempt([&] {
      const int64_t held = reader_.read(range, scribe_->room.data.get() + offset);
      if (held < range.size()) end_of_file = std::min(end_of_file, range.lower + held);
    });
    offset += range.size();
  });
  slot.orders.send(true, party_.failure.error() ? 0 : end_of_file);
}

}  // namespace typeflat::detail
