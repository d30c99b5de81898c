#include "typeflat/stage.hpp"

#include "buffer.hpp"
#include "file_view.hpp"
#include "host_view.hpp"
#include "signature_types.hpp"
#include "spare_buffers.hpp"

namespace typeflat {

using namespace detail;

namespace {

int64_t bytes_in(const MPI_Status& status) {
  MPI_Count bytes = 0;
  check(MPI_Get_elements_x(&status, MPI_BYTE, &bytes), "MPI_Get_elements_x");
  if (bytes < 0) fail(ErrorClass::Arg, "the status holds no count");
  return bytes;
}

}  // namespace

Staged::Staged(const Layout& layout, const void* buffer, int64_t count) {
  require_mpi();
  const TypedBuffer checked_buffer("buffer", layout, buffer, count);
  size_ = checked_buffer.size();
  if (size_ == 0) return;

  SignatureType signature = signature_type(layout.data(), count);
  count_ = signature.count;
  type_ = signature.type;
  derived_ = std::move(signature.owner);
  if (!checked_buffer.is_contiguous()) copy_ = take_buffer(size_);
  data_ = copy_ ? copy_.get() : checked_buffer.memory();
}

Staged stage(const AnyType& type, const void* buffer, int64_t count, Threads threads) {
  const Layout layout = type.layout();
  Staged staged(layout, buffer, count);
  if (staged.copy_) pack(layout, buffer, count, {staged.data_, as_size(staged.size_)}, threads);
  return staged;
}

int64_t StagedRead::unpack_first(int64_t bytes, Threads threads) const {
  if (bytes > size())
    fail(ErrorClass::Arg, "the status counts ", bytes, " bytes, but only ", size(), " were staged");
  if (staged_.copy_) unpack_from(0, layout_, {staged_.data_, as_size(bytes)}, buffer_, instances_, threads);
  return bytes;
}

int64_t StagedRead::finish(const MPI_Status& status, Threads threads) const {
  return unpack_first(bytes_in(status), threads);
}

int64_t StagedRead::finish(const MPI_Status& status, MPI_File file, MPI_Offset offset,
                           Threads threads) const {
  const HostView host(file);
  const FileView view(host.displacement, flatten(host.etype), flatten(host.filetype), false);
  MPI_Offset file_size = 0;
  check(MPI_File_get_size(file, &file_size), "MPI_File_get_size");
  const int64_t held =
      view.end_position(file_size) - multiply(require_count("offset", offset), view.etype_size());
  return unpack_first(std::clamp<int64_t>(held, 0, bytes_in(status)), threads);
}

}  // namespace typeflat
