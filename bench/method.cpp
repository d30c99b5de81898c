#include "method.hpp"

#include <sstream>

#include "drop_in.hpp"
#include "fortran_calls.hpp"
#include "info.hpp"

namespace typeflat::bench {

Method::Method(const std::string& name, const ScratchFile& scratch)
    : is_staged_(name == "staged"), is_fortran_(name == "fortran"), is_drop_in_(name == "drop_in") {
  Info info;
  if (name == "tuned") {
    info.set("cb_config_list", "*:*");
    info.set("cb_buffer_size", "1048576");
  }
  const char* const path = scratch.path().c_str();
  if (name == "file") {
    std::istringstream hints(setting("TYPEFLAT_BENCH_HINTS", ""));
    for (std::string key, value; std::getline(hints, key, '=') && std::getline(hints, value, ',');)
      info.set(key.c_str(), value);
    file_ = std::make_unique<File>(MPI_COMM_WORLD, path, MPI_MODE_RDWR, info.get());
  } else if (name == "c" || is_fortran_) {
    succeed(typeflat_file_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR, info.get(), &c_file_));
  } else {
    succeed(MPI_OF(is_drop_in_, File_open)(MPI_COMM_WORLD, path, MPI_MODE_RDWR, info.get(), &handle_));
  }
}

Method::~Method() {
  if (c_file_ != nullptr) typeflat_file_close(&c_file_);
  if (handle_ != MPI_FILE_NULL) MPI_OF(is_drop_in_, File_close)(&handle_);
}

void Method::view(const Workload& work) {
  if (file_) return file_->set_view(work.displacement, work.etype, work.filetype);
  if (is_staged_) return set_view(handle_, work.displacement, work.etype, work.filetype);
  if (is_fortran_)
    return succeed(fortran_set_view(c_file_, work.displacement, MPI_Type_c2f(work.etype),
                                    MPI_Type_c2f(work.filetype), MPI_Info_c2f(MPI_INFO_NULL)));
  succeed(c_file_ != nullptr ? typeflat_file_set_view(c_file_, work.displacement, work.etype, work.filetype,
                                                      "native", MPI_INFO_NULL)
                             : MPI_OF(is_drop_in_, File_set_view)(handle_, work.displacement, work.etype,
                                                                  work.filetype, "native", MPI_INFO_NULL));
}

void Method::write(const Workload& work, const std::byte* memory) {
  for (int step = 0; step < work.steps; ++step) {
    MPI_Status status;
    if (file_) {
      file_->write_all(memory, work.count, work.memory_type);
    } else if (is_staged_) {
      const Staged staged = stage(work.memory_type, memory, work.count);
      succeed(MPI_File_write_all(handle_, staged.data(), staged.count(), staged.type(), &status));
    } else if (is_fortran_) {
      succeed(fortran_transfer(c_file_, false, memory, work.count, MPI_Type_c2f(work.memory_type)));
    } else if (c_file_ != nullptr) {
      succeed(typeflat_file_write_all(c_file_, memory, work.count, work.memory_type, &status));
    } else {
      succeed(MPI_OF(is_drop_in_, File_write_all)(handle_, memory, work.count, work.memory_type, &status));
    }
  }
}

void Method::read(const Workload& work, std::byte* memory) {
  if (file_) file_->seek(0);
  if (c_file_ != nullptr) succeed(typeflat_file_seek(c_file_, 0, MPI_SEEK_SET));
  if (handle_ != MPI_FILE_NULL) succeed(MPI_OF(is_drop_in_, File_seek)(handle_, 0, MPI_SEEK_SET));
  for (int step = 0; step < work.steps; ++step) {
    MPI_Status status;
    if (file_) {
      file_->read_all(memory, work.count, work.memory_type);
    } else if (is_staged_) {
      const StagedRead staged = stage_read(work.memory_type, memory, work.count);
      succeed(MPI_File_read_all(handle_, staged.data(), staged.count(), staged.type(), &status));
      staged.finish(status);
    } else if (is_fortran_) {
      succeed(fortran_transfer(c_file_, true, memory, work.count, MPI_Type_c2f(work.memory_type)));
    } else if (c_file_ != nullptr) {
      succeed(typeflat_file_read_all(c_file_, memory, work.count, work.memory_type, &status));
    } else {
      succeed(MPI_OF(is_drop_in_, File_read_all)(handle_, memory, work.count, work.memory_type, &status));
    }
  }
}

}  // namespace typeflat::bench
