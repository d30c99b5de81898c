#pragma once

#include "harness.hpp"

namespace typeflat::bench {

/// One rank's part in an access.
struct Workload {
  MPI_Datatype memory_type = MPI_BYTE;
  int count = 1;
  MPI_Datatype etype = MPI_BYTE;
  MPI_Datatype filetype = MPI_BYTE;
  int64_t displacement = 0;
};

/// The reads and writes, by their MPI names. Only MPI's own interface has those after `Ordered`.
enum class Form : std::uint8_t { At, AtAll, Ordered, Shared, NonblockingAt, NonblockingAtAll };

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
  /// For the calls that only MPI's own interface has.
  virtual MPI_File handle() { return MPI_FILE_NULL; }

  void view(const Workload& work) { set_view(work, "native", MPI_INFO_NULL); }
};

/// The host ("default"), or typeflat through "file", "c", "fortran" or "drop_in".
std::unique_ptr<Method> open_with(const std::string& name, const ScratchFile& scratch);

}  // namespace typeflat::bench
