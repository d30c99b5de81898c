#pragma once

#include "io_workloads.hpp"

namespace typeflat::bench {

/// The reads and writes, by their MPI names. Only MPI's own interface has those after `Ordered`.
enum class Form : std::uint8_t { All, At, AtAll, Ordered, Shared, NonblockingAt, NonblockingAtAll };

/// An open file, through one interface. Offsets are 0.
class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  virtual void set_view(const Workload& work, const char* representation, MPI_Info info) = 0;
  virtual void transfer(Form form, bool writes, void* memory, const Workload& work) = 0;
  virtual void rewind() = 0;
  virtual int64_t get_size() = 0;
  virtual void set_size(int64_t size) = 0;
  virtual void sync() = 0;
  /// For the calls that only some interfaces have.
  virtual MPI_File handle() { return MPI_FILE_NULL; }
  virtual File* file() { return nullptr; }

  void view(const Workload& work) { set_view(work, "native", MPI_INFO_NULL); }
  /// All steps of a workload. A read starts again from the beginning.
  void play(bool writes, void* memory, const Workload& work) {
    if (!writes) rewind();
    for (int step = 0; step < work.steps; ++step) transfer(Form::All, writes, memory, work);
  }
};

/// The host ("default", "tuned", "contiguous"), "staged", or typeflat through "file", "c", "fortran" or
/// "drop_in".
std::unique_ptr<Method> open_with(const std::string& name, const ScratchFile& scratch);

}  // namespace typeflat::bench
