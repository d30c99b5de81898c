#include "gather.hpp"

#include <deque>

#include "letters.hpp"
#include "stopwatch.hpp"
#include "window_reader.hpp"
#include "wire.hpp"

namespace typeflat::detail {
namespace {

/// A letter holds a rank's runs, then for a write its data. An empty one tells of a failure.
std::vector<std::byte> write_letter(Flow flow, SortedRequest& request, IoReport& report) {
  WireWriter writer;
  writer.put_pattern(request.file().placed(), Typing::Bytes);
  std::vector<std::byte> letter = writer.take();
  if (flow == Read || request.file().empty()) return letter;
  const Stopwatch watch(report.copy_seconds);
  const int64_t size = request.file().size();
  letter.resize(letter.size() + as_size(size));
  request.memory().copy(Write, &letter[letter.size() - as_size(size)], 0, size);
  return letter;
}

void deliver_read(SortedRequest& request, std::byte* data, int64_t size, IoReport& report) {
  const Stopwatch watch(report.copy_seconds);
  if (size > 0) request.memory().copy(Read, data, 0, size);
}

void send(const Group& group, int rank, Tag tag, const void* data, int64_t size, IoReport& report) {
  const Stopwatch watch(report.exchange_seconds);
  check(MPI_Send(data, static_cast<int>(size), MPI_BYTE, rank, tag, group.comm()), "MPI_Send");
  ++report.messages;
}

int64_t ask_root(const Group& group, Flow flow, SortedRequest& request, IoReport& report, Failure& failure) {
  std::vector<std::byte> letter;
  std::vector<std::byte> answer;
  failure.attempt([&] {
    answer.resize(flow == Read ? as_size(request.file().size()) : 0);
    letter = write_letter(flow, request, report);
  });
  send(group, 0, PieceTag, letter.data(), std::ssize(letter), report);
  MPI_Status status;
  {
    const Stopwatch watch(report.exchange_seconds);
    check(MPI_Recv(answer.data(), static_cast<int>(answer.size()), MPI_BYTE, 0, MPI_ANY_TAG, group.comm(),
                   &status),
          "MPI_Recv");
  }
  if (status.MPI_TAG == FailedTag) group.agree(failure);
  if (flow == Write) return request.file().size();
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  failure.attempt([&] { deliver_read(request, answer.data(), size, report); });
  return size;
}

/// The first rank's side.
class Collector {
 public:
  Collector(Flow flow, int ranks) : flow_(flow), share_of_(as_size(ranks), none) {}

  void add(Letter letter) {
    Source& source = sources_.emplace_back(std::move(letter.bytes));
    WireReader reader(source.bytes);
    const Placed runs = reader.get_pattern();
    if (!runs.node) return;
    if (flow_ == Read) source.bytes.resize(as_size(runs.size()));
    share_of_[as_size(letter.rank)] = shares.size();
    shares.push_back({{&source.pattern.emplace(runs.node), runs.offset, 0, runs.size()},
                      &source.bytes[source.bytes.size() - as_size(runs.size())]});
  }
  [[nodiscard]] Share share_of(int rank) const {
    return share_of_[as_size(rank)] != none ? shares[share_of_[as_size(rank)]] : Share();
  }

  std::vector<Share> shares;

 private:
  struct Source {
    explicit Source(std::vector<std::byte> letter) : bytes(std::move(letter)) {}
    std::vector<std::byte> bytes;
    std::optional<Pattern> pattern;
  };
  static constexpr std::size_t none = SIZE_MAX;

  Flow flow_;
  std::deque<Source> sources_;
  std::vector<std::size_t> share_of_;
};

int64_t serve(Channel& channel, Flow flow, SortedRequest& request, const Manners& manners, IoReport& report,
              Failure& failure) {
  const Group& group = channel.group;
  std::unique_ptr<Collector> collector;
  failure.attempt([&] {
    collector = std::make_unique<Collector>(flow, group.size());
    collector->add({0, write_letter(flow, request, report)});
  });
  bool has_all = true;
  for (int rank = 1; rank < group.size(); ++rank) {
    const Stopwatch watch(report.exchange_seconds);
    Letter letter = receive_letter(group, rank, PieceTag, failure);
    has_all = has_all && !letter.bytes.empty();
    if (has_all) failure.attempt([&] { collector->add(std::move(letter)); });
  }
  failure.attempt([&] {
    if (!has_all) return;
    if (flow == Read) {
      channel.storage.before_reading();
      WindowReader(channel, report).read(collector->shares);
      return;
    }
    WindowWriter(channel, manners, report).write(collector->shares);
    channel.storage.settle();
  });
  if (!has_all || failure.error()) {
    for (int rank = 1; rank < group.size(); ++rank) send(group, rank, FailedTag, nullptr, 0, report);
    group.agree(failure);
  }
  for (int rank = 1; rank < group.size(); ++rank) {
    const Share share = flow == Read ? collector->share_of(rank) : Share();
    send(group, rank, DoneTag, share.packed, share.stretch.size(), report);
  }
  const Share own = collector->share_of(0);
  if (flow == Read) failure.attempt([&] { deliver_read(request, own.packed, own.stretch.size(), report); });
  return own.stretch.size();
}

}  // namespace

int64_t move_gathered(Channel& channel, Flow flow, SortedRequest& request, const Manners& manners,
                      IoReport& report, Failure& failure) {
  return channel.group.is_root() ? serve(channel, flow, request, manners, report, failure)
                                 : ask_root(channel.group, flow, request, report, failure);
}

}  // namespace typeflat::detail
