#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "file_calls.hpp"

namespace typeflat::test {

/// One of two writers of a file. Rank 0 owns its even runs, and rank 1 its odd ones.
class RaceWriter {
 public:
  static constexpr int runs = 256;
  static constexpr int run_ints = 64;
  static constexpr int ints = runs * run_ints;

  enum class Library : std::uint8_t { File, ExclusiveFile, ExactDropIn, DropIn, Host, Lockless };
  enum class Calls : std::uint8_t { Strided, Collective, TwoRunsEach, Contiguous };
  struct Kind {
    Library library;
    Calls calls;

    friend std::ostream& operator<<(std::ostream& out, const Kind& kind) {
      constexpr std::array libraries{"File",        "an exclusive File", "the exact drop-in",
                                     "the drop-in", "the host",          "a rewriter without locks"};
      constexpr std::array manners{"strided", "collective", "two runs a call", "contiguous"};
      return out << libraries.at(static_cast<std::size_t>(kind.library)) << " ("
                 << manners.at(static_cast<std::size_t>(kind.calls)) << ')';
    }
  };

  RaceWriter(Kind kind, const std::string& path, MPI_Comm comm) : calls_(kind.calls), path_(path) {
    if (kind.library == Library::Lockless) return;
    // Several windows, and the same aggregator for all.
    Info info{{"cb_buffer_size", "65536"}, {"ind_wr_buffer_size", "65536"}, {"cb_nodes", "1"}};
    if (kind.library == Library::ExclusiveFile) info.set("typeflat_exclusive", "enable");
    if (kind.library == Library::ExactDropIn) info.set("typeflat_exclusive", "disable");
    HostTypes host;
    MPI_Datatype run = host.make(MPI_Type_contiguous, run_ints, MPI_INT);
    MPI_Datatype filetype = HostTypes::committed(
        calls_ == Calls::Contiguous ? run : host.make(MPI_Type_create_resized, run, 0, 8 * run_ints));
    const int displacement = 4 * run_ints * world_rank();
    if (kind.library == Library::File || kind.library == Library::ExclusiveFile) {
      file_ = std::make_unique<File>(comm, path, MPI_MODE_RDWR, info.get());
      file_->set_view(displacement, MPI_INT, filetype);
      return;
    }
    if (kind.library == Library::Host) via_ = Via::BareHost;
    handle_ = std::make_unique<FileVia>(via_, path, comm, info.get());
    REQUIRE(MPI_VIA(via_, File_set_view)(*handle_, displacement, MPI_INT, filetype, "native", info.get()) ==
            MPI_SUCCESS);
  }

  /// Fills this rank's runs with `value`.
  void write(int value) {
    if (!file_ && !handle_) return rewrite_without_lock(value);
    const Ints values(ints, value);
    const int step = calls_ == Calls::Contiguous    ? run_ints
                     : calls_ == Calls::TwoRunsEach ? 2 * run_ints
                                                    : ints;
    for (int done = 0; done < ints; done += step)
      write_at(calls_ == Calls::Contiguous ? 2 * done : done, values.data(), step,
               calls_ == Calls::Collective);
  }

  /// Takes part in the other rank's collective write.
  void write_nothing() { write_at(0, nullptr, 0, true); }

 private:
  void write_at(int offset, const int* values, int count, bool is_collective) {
    if (file_) {
      if (is_collective) file_->write_at_all(offset, values, count, MPI_INT);
      if (!is_collective) file_->write_at(offset, values, count, MPI_INT);
      return;
    }
    const auto call = is_collective ? MPI_VIA(via_, File_write_at_all) : MPI_VIA(via_, File_write_at);
    if (call(*handle_, offset, values, count, MPI_INT, MPI_STATUS_IGNORE) != MPI_SUCCESS)
      throw std::runtime_error("a write failed");
  }

  void rewrite_without_lock(int value) const {
    Ints all(2 * at(ints));
    const std::span bytes = std::as_writable_bytes(std::span(all));
    const int descriptor = open(path_.c_str(), O_RDWR | O_CLOEXEC);
    REQUIRE(pread(descriptor, bytes.data(), bytes.size(), 0) >= 0);
    for (int64_t run = world_rank(); run < int64_t{2} * runs; run += 2)
      std::fill_n(&all[at(run * run_ints)], run_ints, value);
    REQUIRE(pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
    close(descriptor);
  }

  Calls calls_;
  std::string path_;
  Via via_ = Via::DropIn;
  std::unique_ptr<File> file_;
  std::unique_ptr<FileVia> handle_;
};

}  // namespace typeflat::test
