#include "typeflat/file.hpp"

#include "open_file.hpp"

namespace typeflat {

using namespace detail;

namespace {

int64_t transfer(OpenFile& file, const Call& call, const void* buffer, int64_t count, const AnyType& type) {
  file.last_report = {};
  file.last_report = file.transfer(call, buffer, count, type).report;
  return file.last_report.bytes;
}

template <class Buffer>
int64_t transfer(OpenFile& file, Flow flow, std::span<const Piece<Buffer>> pieces) {
  file.last_report = {};
  file.last_report = file.transfer(flow, pieces);
  return file.last_report.bytes;
}

}  // namespace

File::File(MPI_Comm comm, const std::string& path, int amode, MPI_Info info)
    : open_(std::make_unique<OpenFile>(comm, path, amode, info)) {}
File::File(File&& other) noexcept = default;
File& File::operator=(File&& other) noexcept = default;
File::~File() = default;

OpenFile& File::open() const {
  if (!open_) fail(ErrorClass::File, "the file is closed");
  require_mpi();
  return *open_;
}

void File::close() {
  OpenFile& file = open();
  const std::unique_ptr<OpenFile> closing = std::move(open_);
  file.close();
}

void File::set_view(int64_t displacement, const AnyType& etype, const AnyType& filetype,
                    std::string_view representation, MPI_Info info) {
  open().set_view(displacement, etype, filetype, representation, info);
}
File::View File::get_view() const { return open().described(); }
int64_t File::get_type_extent(const AnyType& type) const { return open().in_file(type).extent(); }

int64_t File::write(const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Write, Scope::Alone, Pointer::Individual}, buffer, count, type);
}
int64_t File::write_all(const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Write, Scope::Together, Pointer::Individual}, buffer, count, type);
}
int64_t File::write_at(int64_t offset, const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Write, Scope::Alone, Pointer::None, offset}, buffer, count, type);
}
int64_t File::write_at_all(int64_t offset, const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Write, Scope::Together, Pointer::None, offset}, buffer, count, type);
}
int64_t File::read(void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Read, Scope::Alone, Pointer::Individual}, buffer, count, type);
}
int64_t File::read_all(void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Read, Scope::Together, Pointer::Individual}, buffer, count, type);
}
int64_t File::read_at(int64_t offset, void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Read, Scope::Alone, Pointer::None, offset}, buffer, count, type);
}
int64_t File::read_at_all(int64_t offset, void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Read, Scope::Together, Pointer::None, offset}, buffer, count, type);
}
int64_t File::write_ordered(const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Write, Scope::Together, Pointer::Shared}, buffer, count, type);
}
int64_t File::read_ordered(void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Read, Scope::Together, Pointer::Shared}, buffer, count, type);
}
int64_t File::write_shared(const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Write, Scope::Alone, Pointer::Shared}, buffer, count, type);
}
int64_t File::read_shared(void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), {Read, Scope::Alone, Pointer::Shared}, buffer, count, type);
}
int64_t File::write_all(std::span<const WritePiece> pieces) { return transfer(open(), Write, pieces); }
int64_t File::read_all(std::span<const ReadPiece> pieces) { return transfer(open(), Read, pieces); }

Request File::iwrite(const void* buffer, int64_t count, const AnyType& type) {
  return {
      open().start({Write, Scope::Alone, Pointer::Individual, 0, Timing::Nonblocking}, buffer, count, type),
      true};
}
Request File::iwrite_all(const void* buffer, int64_t count, const AnyType& type) {
  return {open().start({Write, Scope::Together, Pointer::Individual, 0, Timing::Nonblocking}, buffer, count,
                       type),
          true};
}
Request File::iwrite_at(int64_t offset, const void* buffer, int64_t count, const AnyType& type) {
  return {
      open().start({Write, Scope::Alone, Pointer::None, offset, Timing::Nonblocking}, buffer, count, type),
      true};
}
Request File::iwrite_at_all(int64_t offset, const void* buffer, int64_t count, const AnyType& type) {
  return {
      open().start({Write, Scope::Together, Pointer::None, offset, Timing::Nonblocking}, buffer, count, type),
      true};
}
Request File::iwrite_shared(const void* buffer, int64_t count, const AnyType& type) {
  return {open().start({Write, Scope::Alone, Pointer::Shared, 0, Timing::Nonblocking}, buffer, count, type),
          true};
}
Request File::iread(void* buffer, int64_t count, const AnyType& type) {
  return {
      open().start({Read, Scope::Alone, Pointer::Individual, 0, Timing::Nonblocking}, buffer, count, type),
      true};
}
Request File::iread_all(void* buffer, int64_t count, const AnyType& type) {
  return {
      open().start({Read, Scope::Together, Pointer::Individual, 0, Timing::Nonblocking}, buffer, count, type),
      true};
}
Request File::iread_at(int64_t offset, void* buffer, int64_t count, const AnyType& type) {
  return {open().start({Read, Scope::Alone, Pointer::None, offset, Timing::Nonblocking}, buffer, count, type),
          true};
}
Request File::iread_at_all(int64_t offset, void* buffer, int64_t count, const AnyType& type) {
  return {
      open().start({Read, Scope::Together, Pointer::None, offset, Timing::Nonblocking}, buffer, count, type),
      true};
}
Request File::iread_shared(void* buffer, int64_t count, const AnyType& type) {
  return {open().start({Read, Scope::Alone, Pointer::Shared, 0, Timing::Nonblocking}, buffer, count, type),
          true};
}
Request File::write_behind(std::span<const WritePiece> pieces) {
  return {open().write_behind(pieces), false};
}

void File::write_all_begin(const void* buffer, int64_t count, const AnyType& type) {
  open().start({Write, Scope::Together, Pointer::Individual, 0, Timing::Split}, buffer, count, type);
}
void File::write_at_all_begin(int64_t offset, const void* buffer, int64_t count, const AnyType& type) {
  open().start({Write, Scope::Together, Pointer::None, offset, Timing::Split}, buffer, count, type);
}
void File::write_ordered_begin(const void* buffer, int64_t count, const AnyType& type) {
  open().start({Write, Scope::Together, Pointer::Shared, 0, Timing::Split}, buffer, count, type);
}
void File::read_all_begin(void* buffer, int64_t count, const AnyType& type) {
  open().start({Read, Scope::Together, Pointer::Individual, 0, Timing::Split}, buffer, count, type);
}
void File::read_at_all_begin(int64_t offset, void* buffer, int64_t count, const AnyType& type) {
  open().start({Read, Scope::Together, Pointer::None, offset, Timing::Split}, buffer, count, type);
}
void File::read_ordered_begin(void* buffer, int64_t count, const AnyType& type) {
  open().start({Read, Scope::Together, Pointer::Shared, 0, Timing::Split}, buffer, count, type);
}
int64_t File::end_split() {
  OpenFile& file = open();
  file.last_report = {};
  file.last_report = file.end_split().report;
  return file.last_report.bytes;
}

void File::seek(int64_t offset, int whence) { open().seek(offset, whence); }
int64_t File::get_position() const { return open().tell(); }
void File::seek_shared(int64_t offset, int whence) { open().seek_shared(offset, whence); }
int64_t File::get_position_shared() const { return open().tell_shared(); }
int64_t File::get_byte_offset(int64_t offset) const { return open().byte_offset(offset); }
int64_t File::get_size() const { return open().size(); }
void File::set_size(int64_t size) { open().set_size(size); }
void File::preallocate(int64_t size) { open().preallocate(size); }
void File::sync() { open().sync(); }
void File::set_atomicity(bool is_atomic) { open().set_atomicity(is_atomic); }
bool File::get_atomicity() const { return open().is_atomic(); }
int File::get_amode() const { return open().amode(); }
void File::set_info(MPI_Info info) { open().set_info(info); }
MPI_Info File::get_info() const { return open().get_info(); }
const IoReport& File::last_report() const { return open().last_report; }

}  // namespace typeflat
