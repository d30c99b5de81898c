#include "method.hpp"

#include "drop_in.hpp"
#include "fortran_calls.hpp"

namespace typeflat::bench {
namespace {

class ThroughMpi : public Method {
 public:
  ThroughMpi(bool ours, const char* path) : ours_(ours) {
    succeed(MPI_OF(ours_, File_open)(MPI_COMM_WORLD, path, MPI_MODE_RDWR, MPI_INFO_NULL, &handle_));
  }
  ThroughMpi(const ThroughMpi&) = delete;
  ThroughMpi& operator=(const ThroughMpi&) = delete;
  ~ThroughMpi() override { MPI_OF(ours_, File_close)(&handle_); }

  void set_view(const Workload& work, const char* representation, MPI_Info info) override {
    succeed(MPI_OF(ours_, File_set_view)(handle_, work.displacement, work.etype, work.filetype,
                                         representation, info));
  }
  void transfer(Form form, bool writes, void* memory, const Workload& work) override {
#define EITHER(before, after, ...)                                                  \
  succeed(writes ? MPI_OF(ours_, File_##before##write##after)(handle_, __VA_ARGS__) \
                 : MPI_OF(ours_, File_##before##read##after)(handle_, __VA_ARGS__))
    MPI_Datatype type = work.memory_type;
    MPI_Status status;
    switch (form) {
      case Form::At: return EITHER(, _at, 0, memory, work.count, type, &status);
      case Form::AtAll: return EITHER(, _at_all, 0, memory, work.count, type, &status);
      case Form::Ordered: return EITHER(, _ordered, memory, work.count, type, &status);
      case Form::Shared: return EITHER(, _shared, memory, work.count, type, &status);
      case Form::NonblockingAt: EITHER(i, _at, 0, memory, work.count, type, &request_); break;
      case Form::NonblockingAtAll: EITHER(i, _at_all, 0, memory, work.count, type, &request_); break;
    }
    succeed(MPI_OF(ours_, Wait)(&request_, &status));
  }
  void rewind() override { succeed(MPI_OF(ours_, File_seek)(handle_, 0, MPI_SEEK_SET)); }
  int64_t get_size() override {
    MPI_Offset size = 0;
    succeed(MPI_OF(ours_, File_get_size)(handle_, &size));
    return size;
  }
  void set_size(int64_t size) override { succeed(MPI_OF(ours_, File_set_size)(handle_, size)); }
  void sync() override { succeed(MPI_OF(ours_, File_sync)(handle_)); }
  MPI_File handle() override { return handle_; }

 private:
  bool ours_;
  MPI_File handle_ = MPI_FILE_NULL;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

class ThroughCpp : public Method {
 public:
  explicit ThroughCpp(const char* path) : file_(MPI_COMM_WORLD, path, MPI_MODE_RDWR) {}
  ThroughCpp(const ThroughCpp&) = delete;
  ThroughCpp& operator=(const ThroughCpp&) = delete;
  ~ThroughCpp() override { file_.close(); }

  void set_view(const Workload& work, const char* representation, MPI_Info info) override {
    file_.set_view(work.displacement, work.etype, work.filetype, representation, info);
  }
  void transfer(Form form, bool writes, void* memory, const Workload& work) override {
    const int count = work.count;
    MPI_Datatype type = work.memory_type;
    if (form == Form::At)
      writes ? file_.write_at(0, memory, count, type) : file_.read_at(0, memory, count, type);
    if (form == Form::AtAll)
      writes ? file_.write_at_all(0, memory, count, type) : file_.read_at_all(0, memory, count, type);
    if (form == Form::Ordered)
      writes ? file_.write_ordered(memory, count, type) : file_.read_ordered(memory, count, type);
  }
  void rewind() override { file_.seek(0); }
  int64_t get_size() override { return file_.get_size(); }
  void set_size(int64_t size) override { file_.set_size(size); }
  void sync() override { file_.sync(); }

 private:
  File file_;
};

class ThroughC : public Method {
 public:
  explicit ThroughC(const char* path) {
    succeed(typeflat_file_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR, MPI_INFO_NULL, &file_));
  }
  ThroughC(const ThroughC&) = delete;
  ThroughC& operator=(const ThroughC&) = delete;
  ~ThroughC() override { typeflat_file_close(&file_); }

  void set_view(const Workload& work, const char* representation, MPI_Info info) override {
    succeed(
        typeflat_file_set_view(file_, work.displacement, work.etype, work.filetype, representation, info));
  }
  void transfer(Form form, bool writes, void* memory, const Workload& work) override {
    MPI_Status status;
    const auto either = [&](auto write, auto read, auto... offset) {
      succeed(writes ? write(file_, offset..., memory, work.count, work.memory_type, &status)
                     : read(file_, offset..., memory, work.count, work.memory_type, &status));
    };
    if (form == Form::At) either(typeflat_file_write_at, typeflat_file_read_at, 0);
    if (form == Form::AtAll) either(typeflat_file_write_at_all, typeflat_file_read_at_all, 0);
    if (form == Form::Ordered) either(typeflat_file_write_ordered, typeflat_file_read_ordered);
  }
  void rewind() override { succeed(typeflat_file_seek(file_, 0, MPI_SEEK_SET)); }
  int64_t get_size() override {
    MPI_Offset size = 0;
    succeed(typeflat_file_get_size(file_, &size));
    return size;
  }
  void set_size(int64_t size) override { succeed(typeflat_file_set_size(file_, size)); }
  void sync() override { succeed(typeflat_file_sync(file_)); }

 private:
  typeflat_file file_ = nullptr;
};

class ThroughFortran : public Method {
 public:
  explicit ThroughFortran(const std::string& path) {
    succeed(fortran_open(MPI_Comm_c2f(MPI_COMM_WORLD), path.data(), std::ssize(path), MPI_MODE_RDWR,
                         MPI_Info_c2f(MPI_INFO_NULL), &file_));
  }
  ThroughFortran(const ThroughFortran&) = delete;
  ThroughFortran& operator=(const ThroughFortran&) = delete;
  ~ThroughFortran() override { control(FileControl::Close, 0); }

  void set_view(const Workload& work, const char* representation, MPI_Info info) override {
    succeed(fortran_set_view(file_, work.displacement, MPI_Type_c2f(work.etype), MPI_Type_c2f(work.filetype),
                             representation[0] == 'e', MPI_Info_c2f(info)));
  }
  void transfer(Form form, bool writes, void* memory, const Workload& work) override {
    succeed(fortran_transfer(file_, static_cast<int>(form), writes, memory, work.count,
                             MPI_Type_c2f(work.memory_type)));
  }
  void rewind() override { control(FileControl::Seek, MPI_SEEK_SET); }
  int64_t get_size() override { return control(FileControl::GetSize, 0); }
  void set_size(int64_t size) override { control(FileControl::SetSize, size); }
  void sync() override { control(FileControl::Sync, 0); }

 private:
  int64_t control(FileControl call, int64_t value) {
    succeed(fortran_control(file_, call, &value));
    return value;
  }

  typeflat_file file_ = nullptr;
};

}  // namespace

std::unique_ptr<Method> open_with(const std::string& name, const ScratchFile& scratch) {
  const char* const path = scratch.path().c_str();
  if (name == "c") return std::make_unique<ThroughC>(path);
  if (name == "fortran") return std::make_unique<ThroughFortran>(path);
  if (name == "file") return std::make_unique<ThroughCpp>(path);
  return std::make_unique<ThroughMpi>(name == "drop_in", path);
}

}  // namespace typeflat::bench
