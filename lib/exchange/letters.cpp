#include "letters.hpp"

namespace typeflat::detail {
namespace {

Letter open_letter(MPI_Message message, const MPI_Status& status, Failure& failure) {
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Letter letter{status.MPI_SOURCE, {}};
  failure.attempt_anyway([&] { letter.bytes.resize(as_size(size)); });
  const int code = MPI_Mrecv(letter.bytes.data(), static_cast<int>(letter.bytes.size()), MPI_BYTE, &message,
                             MPI_STATUS_IGNORE);
  failure.attempt([&] { check(code, "MPI_Mrecv"); });
  return letter;
}

}  // namespace

Letter receive_letter(const Group& group, int rank, int tag, Failure& failure) {
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  check(MPI_Mprobe(rank, tag, group.comm(), &message, &status), "MPI_Mprobe");
  return open_letter(message, status, failure);
}

// A rank joins a barrier once its own letters are received, and listens until that completes.
std::vector<Letter> deliver(const Group& group, int tag, const std::vector<Letter>& outgoing,
                            Failure& failure) {
  if (group.size() == 1) return {};
  std::vector<MPI_Request> sends(outgoing.size());
  for (std::size_t i = 0; i < outgoing.size(); ++i) {
    const auto& [rank, bytes] = outgoing[i];
    check(MPI_Issend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, tag, group.comm(),
                     &sends[i]),
          "MPI_Issend");
  }
  std::vector<Letter> incoming;
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int has_sent = 0, is_done = 0; is_done == 0;) {
    int has_mail = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    check(MPI_Improbe(MPI_ANY_SOURCE, tag, group.comm(), &has_mail, &message, &status), "MPI_Improbe");
    if (has_mail != 0) {
      Letter letter = open_letter(message, status, failure);
      failure.attempt([&] { incoming.push_back(std::move(letter)); });
    } else if (has_sent == 0) {
      check(MPI_Testall(static_cast<int>(sends.size()), sends.data(), &has_sent, MPI_STATUSES_IGNORE),
            "MPI_Testall");
      if (has_sent != 0) check(MPI_Ibarrier(group.comm(), &barrier), "MPI_Ibarrier");
    } else {
      check(MPI_Test(&barrier, &is_done, MPI_STATUS_IGNORE), "MPI_Test");
    }
  }
  return incoming;
}

}  // namespace typeflat::detail
