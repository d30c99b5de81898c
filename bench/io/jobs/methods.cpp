#include "methods.hpp"

#include <algorithm>
#include <optional>

#include "descriptor.hpp"
#include "drop_in.hpp"
#include "info.hpp"
#include "routing.hpp"

namespace typeflat::bench::jobs {
namespace {

struct Opening {
  const char* path;
  int mode;
  MPI_Info info;
  bool writes;
  Form form;
};

class ThroughMpi : public OpenFile {
 public:
  ThroughMpi(const Opening& opening, bool is_drop_in)
      : is_drop_in_(is_drop_in), writes_(opening.writes), form_(opening.form) {
    succeed(MPI_OF(is_drop_in_, File_open)(MPI_COMM_WORLD, opening.path, opening.mode, opening.info, &file_));
  }

  void play(const View& view, std::byte* /*memory*/) override {
    succeed(MPI_OF(is_drop_in_, File_set_view)(file_, view.displacement, view.etype, view.filetype, "native",
                                               MPI_INFO_NULL));
  }

  void play(const Transfer& transfer, std::byte* memory) override {
    const auto either = [&](auto write, auto read, auto* outcome) {
      std::byte* const data = memory + transfer.memory_offset;
      succeed(writes_ ? write(file_, transfer.offset, data, transfer.count, transfer.type, outcome)
                      : read(file_, transfer.offset, data, transfer.count, transfer.type, outcome));
    };
    MPI_Status status;
    MPI_Request request = MPI_REQUEST_NULL;
    switch (form_) {
      case Form::Collective:
        return either(MPI_OF(is_drop_in_, File_write_at_all), MPI_OF(is_drop_in_, File_read_at_all), &status);
      case Form::Independent:
        return either(MPI_OF(is_drop_in_, File_write_at), MPI_OF(is_drop_in_, File_read_at), &status);
      case Form::Nonblocking:
        either(MPI_OF(is_drop_in_, File_iwrite_at_all), MPI_OF(is_drop_in_, File_iread_at_all), &request);
        return succeed(MPI_OF(is_drop_in_, Wait)(&request, &status));
    }
  }

  /// A view must ascend, so this sorts the map and describes memory to match.
  void play(const Scatter& scatter, std::byte* memory) override {
    const int element_size = size_of(scatter.element);
    std::vector<std::array<int, 3>> runs;
    int count = 0;
    for (const auto [offset, length] : scatter.map) {
      runs.push_back(
          {static_cast<int>(offset / element_size), static_cast<int>(length / element_size), count});
      count += runs.back()[1];
    }
    std::ranges::sort(runs);
    Ints in_file;
    Ints lengths;
    Ints in_memory;
    for (const auto [offset, length, position] : runs) {
      in_file.push_back(offset);
      lengths.push_back(length);
      in_memory.push_back(position);
    }
    HostTypes host;
    const auto list = [&](const Ints& starts, int64_t extent) {
      MPI_Datatype type =
          host.make(MPI_Type_indexed, static_cast<int>(runs.size()), lengths, starts, scatter.element);
      return HostTypes::committed(host.make(MPI_Type_create_resized, type, 0, extent));
    };
    play(View{0, scatter.element, list(in_file, scatter.variable_size)}, memory);
    play(
        Transfer{0, scatter.memory_offset, scatter.variables, list(in_memory, int64_t{count} * element_size)},
        memory);
  }

  void sync() override { succeed(MPI_OF(is_drop_in_, File_sync)(file_)); }
  void close() override { succeed(MPI_OF(is_drop_in_, File_close)(&file_)); }

 protected:
  [[nodiscard]] bool writes() const { return writes_; }

 private:
  bool is_drop_in_;
  bool writes_;
  Form form_;
  MPI_File file_ = MPI_FILE_NULL;
};

class ThroughRouting : public ThroughMpi {
 public:
  explicit ThroughRouting(const Opening& opening) : ThroughMpi(opening, false) {}

  using ThroughMpi::play;
  void play(const Scatter& scatter, std::byte* memory) override {
    const auto prepared = scatter.prepared();
    std::optional<Routing>& kept = prepared->routing;
    Routing& routing = kept ? *kept : kept.emplace(scatter.map, scatter.variable_size / 8);
    std::vector<double> block(at(routing.block().length));
    for (int variable = 0; variable < scatter.variables; ++variable) {
      double* const own =
          reinterpret_cast<double*>(memory + scatter.memory_offset) + (variable * std::ssize(scatter.map));
      const int64_t offset = (variable * scatter.variable_size) + (8 * routing.block().offset);
      if (writes()) routing.to_block(own, block.data());
      play(Transfer{offset, 0, static_cast<int>(block.size()), MPI_DOUBLE},
           reinterpret_cast<std::byte*>(block.data()));
      if (!writes()) routing.from_block(block.data(), own);
    }
  }
};

class ThroughFile : public OpenFile {
 public:
  explicit ThroughFile(const Opening& opening)
      : file_(MPI_COMM_WORLD, opening.path, opening.mode, opening.info),
        writes_(opening.writes),
        form_(opening.form) {}

  void play(const View& view, std::byte* /*memory*/) override {
    file_.set_view(view.displacement, view.etype, view.filetype);
  }

  void play(const Transfer& transfer, std::byte* memory) override {
    const auto call = [&](auto member) {
      (file_.*member)(transfer.offset, memory + transfer.memory_offset, transfer.count, transfer.type);
    };
    const bool is_collective = form_ == Form::Collective;
    if (writes_) return call(is_collective ? &File::write_at_all : &File::write_at);
    call(is_collective ? &File::read_at_all : &File::read_at);
  }

  void play(const Scatter& scatter, std::byte* memory) override {
    if (writes_) {
      file_.write_all(pieces_of<WritePiece>(scatter, memory));
    } else {
      file_.read_all(pieces_of<ReadPiece>(scatter, memory));
    }
  }

  void sync() override { file_.sync(); }
  void close() override { file_.close(); }

 private:
  template <class Piece>
  static std::vector<Piece> pieces_of(const Scatter& scatter, std::byte* memory) {
    const auto prepared = scatter.prepared();
    std::optional<Layout>& kept = prepared->request;
    const Layout request = kept ? *kept : kept.emplace(from_segments(scatter.map));
    std::vector<Piece> pieces;
    pieces.reserve(at(scatter.variables));
    for (int64_t i = 0; i < scatter.variables; ++i) {
      pieces.push_back({memory + scatter.memory_offset + (i * request.size()), request.size(), MPI_BYTE,
                        request, i * scatter.variable_size});
    }
    return pieces;
  }

  File file_;
  bool writes_;
  Form form_;
};

class ThroughPosix : public OpenFile {
 public:
  explicit ThroughPosix(const Opening& opening)
      : file_(std::make_unique<Descriptor>(opening.path, opening.writes ? O_RDWR | O_CREAT : O_RDONLY)),
        writes_(opening.writes) {}

  void play(const View& view, std::byte* /*memory*/) override { view_ = view; }
  void play(const Transfer& transfer, std::byte* memory) override {
    move(placement_of(view_, transfer), memory);
  }
  void play(const Scatter& scatter, std::byte* memory) override { move(placement_of(scatter), memory); }
  void sync() override { file_->sync(); }
  void close() override { file_.reset(); }

 private:
  void move(const Placement& placement, std::byte* memory) const {
    std::byte* const data = memory + placement.memory_offset;
    const bool is_staged = !placement.memory.is_contiguous();
    Bytes staged(is_staged ? at(placement.memory.size()) : 0);
    if (is_staged && writes_) pack(placement.memory, data, 1, staged);
    std::byte* next = is_staged ? staged.data() : data;
    for (const auto [offset, length] : placement.runs) {
      if (writes_) {
        file_->write(offset, {next, at(length)});
      } else {
        file_->read(offset, {next, at(length)});
      }
      next += length;
    }
    if (is_staged && !writes_) unpack(placement.memory, staged, data, 1);
  }

  std::unique_ptr<Descriptor> file_;
  bool writes_;
  View view_;
};

}  // namespace

std::vector<Method> all_methods(const Hints& hints) {
  const Hints all_aggregate{{"cb_config_list", "*:*"}, {"cb_nodes", std::to_string(world_size())}};
  return {
      {"host", "the MPI's own MPI-IO", Interface::Host},
      {"tuned", "the same with every rank an aggregator", Interface::Host, 0, all_aggregate},
      {.name = "routed",
       .summary = "MPI_Alltoallv and contiguous MPI-IO; only for particles",
       .interface = Interface::Host,
       .routes = true},
      {"drop_in", "the calls of host, through libtypeflat_pmpi.so", Interface::DropIn, 0, hints},
      {"file", "typeflat::File", Interface::File, 0, hints},
      {"unique", "typeflat::File with MPI_MODE_UNIQUE_OPEN", Interface::File, MPI_MODE_UNIQUE_OPEN, hints},
      {"runs", "one pwrite or pread a run; only where that takes a few seconds at most", Interface::Posix},
      {.name = "contiguous",
       .summary = "host, with as many bytes in one block a rank; only for jobs without gaps",
       .interface = Interface::Host,
       .is_baseline = true},
  };
}

std::unique_ptr<OpenFile> open_file(const Method& method, const std::string& path, Direction direction,
                                    Form form) {
  std::optional<Info> info;
  if (!method.hints.empty()) {
    info.emplace();
    for (const auto& [key, value] : method.hints) info->set(key.c_str(), value);
  }
  const bool writes = direction == Direction::Write;
  const int mode = method.mode | (writes ? MPI_MODE_RDWR | MPI_MODE_CREATE : MPI_MODE_RDONLY);
  const Opening opening{path.c_str(), mode, info ? info->get() : MPI_INFO_NULL, writes, form};
  if (method.routes) return std::make_unique<ThroughRouting>(opening);
  if (method.interface == Interface::File) return std::make_unique<ThroughFile>(opening);
  if (method.interface == Interface::Posix) return std::make_unique<ThroughPosix>(opening);
  return std::make_unique<ThroughMpi>(opening, method.interface == Interface::DropIn);
}

}  // namespace typeflat::bench::jobs
