#include "courier.hpp"

namespace typeflat::detail {

Courier::Courier(Party& party)
    : party_(party),
      parcels_(party.schedule, streams_of(party.schedule, party.plan->duties.carried)),
      most_items_(std::max(parcels_.most_parts(), thresholds::items_in_batch)) {
  constexpr int64_t count = thresholds::batches_of_courier;
  const int64_t items = Orders::room_for(most_items_);
  const int64_t size = party.schedule.message_size();
  room_ = Room::take(count * (items + size), party.has_guests(party.plan->duties.carried));
  batches_.reserve(count);
  for (int64_t i = 0; i < count; ++i) {
    Batch& batch =
        batches_.emplace_back(Batch{{party, room_, i * items, most_items_}, (count * items) + (i * size)});
    batch.parcels.reserve(thresholds::messages_in_batch);
    batch.messages.reserve(thresholds::messages_in_batch);
  }
}

bool Courier::progress() {
  const auto batch = [&](std::size_t number) -> Batch& { return batches_[number % batches_.size()]; };
  if (finished_ < gone_on_) {
    Batch& oldest = batch(finished_);
    if (party_.flow == Write ? oldest.messages.are_done() : oldest.orders.are_answered()) ++finished_;
  }
  if (started_ - finished_ < batches_.size() && parcels_.size() > 0) start(batch(started_++));
  if (gone_on_ < started_ && go_on(batch(gone_on_))) ++gone_on_;
  return finished_ == started_ && parcels_.size() == 0;
}

void Courier::start(Batch& batch) {
  batch.parcels.clear();
  batch.arrived = 0;
  batch.end_of_file = INT64_MAX;
  int64_t offset = batch.offset;
  const auto fits = [&] {
    const bool has_space = offset + parcels_.size() <= batch.offset + party_.schedule.message_size();
    const bool has_items = batch.orders.size() + std::ssize(parcels_.parts()) <= most_items_;
    return has_space && has_items && std::ssize(batch.parcels) < thresholds::messages_in_batch;
  };
  for (; parcels_.size() > 0 && fits(); parcels_.pop()) {
    batch.parcels.push_back(
        {party_.schedule.aggregator_of(parcels_.domain()).rank, room_.data.get() + offset, parcels_.size()});
    for (const auto& [stream, stretch] : parcels_.parts()) {
      batch.orders.add(party_.plan->duties.carried[stream], stretch, offset);
      offset += stretch.size();
    }
  }
  if (party_.flow == Write) return batch.orders.send();
  post(batch, true);
}

bool Courier::go_on(Batch& batch) {
  if (party_.flow == Write) {
    if (!batch.orders.are_answered()) return false;
    post(batch, batch.orders.are_filled());
  } else {
    if (!have_parcels_come(batch)) return false;
    batch.orders.send(false, batch.end_of_file);
  }
  return true;
}

// An empty message tells an aggregator that a rank has failed.
void Courier::post(Batch& batch, bool is_whole) {
  batch.messages.clear();
  for (const auto& [aggregator, data, size] : batch.parcels) {
    if (party_.flow == Read) {
      batch.messages.receive(party_.group(), aggregator, DataTag, data, size);
    } else {
      batch.messages.send(party_.group(), aggregator, DataTag, data, is_whole ? size : 0);
      party_.count_message(size);
    }
  }
}

// A batch may span rounds, and an aggregator starts its next only once a short parcel has been fetched.
bool Courier::have_parcels_come(Batch& batch) {
  for (; batch.arrived < batch.parcels.size(); ++batch.arrived) {
    if (!batch.messages.is_done(batch.arrived)) return false;
    if (!batch.messages.is_empty(batch.arrived)) continue;
    const Parcel& parcel = batch.parcels[batch.arrived];
    const auto receive = [&](void* data, int64_t size) {
      check(MPI_Recv(data, static_cast<int>(size), MPI_BYTE, parcel.aggregator, ShortTag,
                     party_.group().comm(), MPI_STATUS_IGNORE),
            "MPI_Recv");
    };
    int64_t end = 0;
    receive(&end, sizeof(end));
    receive(parcel.data, parcel.size);
    batch.end_of_file = std::min(batch.end_of_file, end);
  }
  return true;
}

}  // namespace typeflat::detail
