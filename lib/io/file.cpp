#include "typeflat/file.hpp"

#include "open_file.hpp"
#include "typeflat/external32.hpp"

namespace typeflat {
namespace {

using namespace detail;

enum class Scope : std::uint8_t { Alone, Together };

int64_t size_in_file(const OpenFile& file, const Layout& type, int64_t count) {
  return file.is_external() ? external32_size(type, count) : type.data().checked_size(count);
}

Access access_for(const OpenFile& file, Direction direction, std::span<const Mapping> mappings) {
  if (!file.is_external()) return make_access(direction, mappings);
  return make_external_access(direction, mappings, direction == Unpack ? file.storage->size() : 0);
}

int64_t position_of(const OpenFile& file, int64_t offset) {
  if (offset < 0) fail(ErrorClass::Arg, "offset is negative: ", offset);
  return multiply(offset, file.view.etype_size());
}

/// Through the view, at `offset` or else at the file pointer, which it then advances.
int64_t transfer(OpenFile& file, Direction direction, Scope scope, std::optional<int64_t> offset,
                 const void* buffer, int64_t count, const AnyType& type) {
  int64_t size = 0;
  const auto prepare = [&] {
    file.require_mode(direction);
    if (offset) file.require_seekable("be accessed at an offset");
    Mapping mapping{type.layout(), buffer, count, {}};
    size = size_in_file(file, mapping.type, count);
    if (size % file.view.etype_size() != 0) {
      fail(ErrorClass::Type, "the data's ", size, " bytes are not a whole number of etypes of ",
           file.view.etype_size());
    }
    const int64_t position = position_of(file, offset.value_or(file.position));
    mapping.file = file.view.request(position, size);
    if (direction == Unpack && size > 0 && !mapping.file.node->monotonic) {
      // A read stops at the first byte that the file lacks, although later ones lie lower.
      mapping.file = file.view.request(position, size_before(mapping.file, file.storage->size()));
    }
    return access_for(file, direction, {&mapping, 1});
  };
  const int64_t moved = scope == Scope::Alone ? file.transfers->alone(direction, std::cref(prepare))
                                              : file.transfers->together(direction, std::cref(prepare));
  if (!offset) file.position += size / file.view.etype_size();
  return moved;
}

template <class Pointer>
int64_t transfer(OpenFile& file, Direction direction, std::span<const Piece<Pointer>> pieces) {
  std::vector<Layout> requests;  // Alive for the whole call, with the sorted forms that they keep.
  return file.transfers->together(direction, [&] {
    file.require_mode(direction);
    file.require_seekable("be accessed at an offset");
    std::vector<Mapping> mappings;
    for (const auto& [buffer, count, type, request, offset] : pieces) {
      const LayoutData& where = requests.emplace_back(OpenFile::in_file(request, file.is_external())).data();
      const Mapping& mapping = mappings.emplace_back(
          Mapping{type.layout(), buffer, count, checked(where.bytes.shifted(offset)), &where});
      const std::size_t index = mappings.size() - 1;
      if (const int64_t size = size_in_file(file, mapping.type, count); size != where.size) {
        fail(ErrorClass::Count, "piece ", index, " has ", size, " bytes of data and a request of ",
             where.size);
      }
      if (mapping.file.lower() < 0)
        fail(ErrorClass::Arg, "piece ", index, " reaches the negative file offset ", mapping.file.lower());
    }
    return access_for(file, direction, mappings);
  });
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
File::View File::get_view() const { return open().described; }
int64_t File::get_type_extent(const AnyType& type) const {
  return OpenFile::in_file(type, open().is_external()).extent();
}

int64_t File::write(const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), Pack, Scope::Alone, {}, buffer, count, type);
}
int64_t File::write_all(const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), Pack, Scope::Together, {}, buffer, count, type);
}
int64_t File::write_at(int64_t offset, const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), Pack, Scope::Alone, offset, buffer, count, type);
}
int64_t File::write_at_all(int64_t offset, const void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), Pack, Scope::Together, offset, buffer, count, type);
}
int64_t File::read(void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), Unpack, Scope::Alone, {}, buffer, count, type);
}
int64_t File::read_all(void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), Unpack, Scope::Together, {}, buffer, count, type);
}
int64_t File::read_at(int64_t offset, void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), Unpack, Scope::Alone, offset, buffer, count, type);
}
int64_t File::read_at_all(int64_t offset, void* buffer, int64_t count, const AnyType& type) {
  return transfer(open(), Unpack, Scope::Together, offset, buffer, count, type);
}
int64_t File::write_all(std::span<const WritePiece> pieces) { return transfer(open(), Pack, pieces); }
int64_t File::read_all(std::span<const ReadPiece> pieces) { return transfer(open(), Unpack, pieces); }

void File::seek(int64_t offset, int whence) {
  OpenFile& file = open();
  file.require_seekable("seek");
  if (whence == MPI_SEEK_CUR) {
    offset = add(offset, file.position);
  } else if (whence == MPI_SEEK_END) {
    offset = add(offset, divide_up(file.view.end_position(file.storage->size()), file.view.etype_size()));
  } else if (whence != MPI_SEEK_SET) {
    fail(ErrorClass::Arg, "whence is ", whence, ", not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END");
  }
  if (offset < 0) fail(ErrorClass::Arg, "cannot seek to the negative position ", offset);
  file.position = offset;
}

int64_t File::get_position() const { return open().position; }
int64_t File::get_byte_offset(int64_t offset) const {
  return open().view.offset_at(position_of(open(), offset));
}
int64_t File::get_size() const { return open().storage->size(); }
void File::set_size(int64_t size) { open().resize(size, &Storage::resize); }
void File::preallocate(int64_t size) { open().resize(size, &Storage::preallocate); }
void File::sync() { open().sync(); }
int File::get_amode() const { return open().amode; }
void File::set_info(MPI_Info info) { open().set_info(info); }
MPI_Info File::get_info() const { return open().get_info(); }
const IoReport& File::last_report() const { return open().report; }

}  // namespace typeflat
