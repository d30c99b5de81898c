#include "open_file.hpp"

#include "decode.hpp"
#include "element_traits.hpp"

// OpenFile's calls that move no data.
namespace typeflat::detail {
namespace {

struct NewView {
  Alike hints;
  Alike etype_extent;
  Alike form;
  Any has_gaps;
  Highest counted;
  auto fields() { return std::tie(hints, etype_extent, form, has_gaps, counted); }
};

Form form_of(std::string_view representation) {
  if (representation == "external32") return Form::External32;
  if (representation == "native" || representation == "internal") return Form::Native;
  fail(ErrorClass::UnsupportedDatarep, "the representation \"", representation,
       "\" is not native, internal or external32");
}

}  // namespace

Layout OpenFile::in_file(const AnyType& type, Form form) const {
  if (form == Form::Native || !quirks_.scales_external_filetypes) return type.layout();
  if (type.datatype() != nullptr) return flatten(*type.datatype(), Representation::External32);
  Layout layout = type.layout();
  for (const auto& [element, count] : layout.element_types()) {
    if (external_element(element) != element) {
      fail(ErrorClass::Type, "a Layout of ", element.name(),
           " cannot describe an external32 file, where that takes ", int{external_element(element).size},
           " bytes: use a type of that size, or an MPI_Datatype");
    }
  }
  return layout;
}

void OpenFile::adopt_hints(Hints hints, const Alike& fingerprint) {
  if (fingerprint.differs()) hints.reconcile(group_, hints_, quirks_);
  hints.shapes_new_files = hints_.shapes_new_files;
  if (hints == hints_) return;
  const Backlog::Turn turn = backlog_->drain();
  channel_->settings = resolve(hints, quirks_, surroundings_);
  channel_->plan.reset();
  hints_ = hints;
}

int64_t OpenFile::current_displacement() const {
  const Backlog::Turn turn = backlog_->drain();
  const int64_t shared = pointers_.shared(group_.agree({}, pointers_.counted()));
  if (quirks_.is_current_at_shared_pointer) return byte_offset(shared);
  Highest furthest;
  Failure failure;
  failure.attempt([&] {
    const int64_t position = pointers_.individual;
    furthest.value = std::max(position == 0 ? described_.displacement : view_.offset_at(position - 1) + 1,
                              shared == 0 ? 0 : byte_offset(shared));
  });
  return group_.agree(failure, furthest).value;
}

void OpenFile::set_view(int64_t displacement, const AnyType& etype, const AnyType& filetype,
                        std::string_view representation, MPI_Info info, Failure failure) {
  const Backlog::Turn turn = backlog_->line_up();
  if (has_mode(MPI_MODE_SEQUENTIAL)) {
    failure.attempt_anyway([&] {
      const int64_t current = current_displacement();
      if (displacement == MPI_DISPLACEMENT_CURRENT) displacement = current;
    });
  }
  File::View described{displacement, {}, {}, std::string(representation)};
  std::optional<FileView> view;
  Form form = Form::Native;
  Hints hints = hints_;
  NewView own;
  failure.attempt([&] {
    form = form_of(representation);
    described.etype = in_file(etype, form);
    described.filetype = in_file(filetype, form);
    view.emplace(displacement, described.etype, described.filetype, !has_mode(MPI_MODE_RDONLY));
    hints.read(info, quirks_);
    const bool has_gaps = view->tile().size() > 0 && !view->is_contiguous();
    own = {hints.fingerprint(),
           Alike(described.etype.extent()),
           Alike(static_cast<int64_t>(form)),
           {has_gaps},
           pointers_.counted()};
  });
  const NewView all = group_.agree(failure, own);
  if (quirks_.is_strict) all.etype_extent.require("the etype's extent");
  all.form.require("the use of external32");
  adopt_hints(hints, all.hints);

  view_ = view.value_or(view_);
  tiles_ = std::make_shared<Pattern>(view_.all_tiles());
  described_ = std::move(described);
  form_ = form;
  pointers_.individual = 0;
  pointers_.set_shared(all.counted, 0);
  channel_->has_view_with_gaps = all.has_gaps.value;
  // Others may now want to rewrite. Small variables come with a view each, and would pay for that each time.
  if (all.has_gaps.value && !channel_->is_gathering) Failure().attempt([&] { channel_->locks.withdraw(); });
}

void OpenFile::set_info(MPI_Info info) {
  const Backlog::Turn turn = backlog_->line_up();
  Hints hints = hints_;
  Failure failure;
  failure.attempt([&] { hints.read(info, quirks_); });
  adopt_hints(hints, group_.agree(failure, hints.fingerprint()));
}

MPI_Info OpenFile::get_info() const { return in_force(hints_, channel_->settings).to_info(quirks_); }

void OpenFile::set_atomicity(bool is_atomic) {
  const Backlog::Turn turn = backlog_->drain();
  Failure failure;
  failure.attempt([&] { channel_->locks.withdraw(); });
  group_.agree(failure, Alike(is_atomic ? 1 : 0)).require("the atomicity flag");
  is_atomic_ = is_atomic;
  channel_->is_atomic = is_atomic && !has_mode(MPI_MODE_RDONLY);
}

int64_t OpenFile::size() const {
  backlog_->make_way(Read, Range{0, INT64_MAX});
  return channel_->storage.size();
}

void OpenFile::resize(int64_t size, void (Storage::*action)(int64_t)) {
  const Backlog::Turn turn = backlog_->drain();
  Storage& storage = channel_->storage;
  Failure failure;
  failure.attempt([&] {
    require_mode(Write);
    require_seekable("change size");
    if (size < 0) fail(ErrorClass::Arg, "size is negative: ", size);
    storage.settle();
  });
  group_.agree(failure, Alike(size)).require("size");
  group_.together([&] {
    if (!group_.is_root()) return storage.distrust_cache();
    if (const int64_t limit = file_size_limit(); size > limit && size > storage.size())
      require_within_limit(size, limit);
    (storage.*action)(size);
    storage.settle();
  });
}

void OpenFile::sync() {
  const auto flush = [&](Scope scope) {
    Failure failure = backlog_->take_failure(scope);
    failure.attempt_anyway([&] {
      channel_->storage.sync();
      channel_->has_written = false;
    });
    failure.rethrow();
  };
  if (quirks_.sync_waits || hints_.romio_synchronized_flush == Hints::Enable) {
    const Backlog::Turn turn = backlog_->drain();
    return group_.together([&] { flush(Scope::Together); });
  }
  backlog_->finish_own();
  flush(Scope::Alone);
}

void OpenFile::require_mode(Flow flow) const {
  if (flow == Write && has_mode(MPI_MODE_RDONLY))
    fail(ErrorClass::ReadOnly, "cannot write: the file is open read-only");
  if (flow == Read && has_mode(MPI_MODE_WRONLY))
    fail(ErrorClass::Access, "cannot read: the file is open write-only");
}

void OpenFile::require_seekable(const char* action) const {
  if (!is_seekable())
    fail(ErrorClass::UnsupportedOperation, "a file opened with MPI_MODE_SEQUENTIAL cannot ", action);
}

}  // namespace typeflat::detail
