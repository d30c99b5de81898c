#pragma once

#include "pieces.hpp"

namespace typeflat::detail::exchanging {

/// One run of a plan, as all of its lanes see it.
struct Run {
  std::byte* scratch = nullptr;  ///< For whichever lane has its turn.
  /// This rank leaves its buffers alone. It still takes what comes, and sends void pieces, so that none
  /// waits.
  bool is_void = false;
  int void_sender = -1;  ///< A rank from which a void piece came.
};

/// Moves one stream, a piece at a time, and never waits.
class Lane {
 public:
  Lane(Stream stream, Direction direction, int peer)
      : stream_(std::move(stream)), direction_(direction), peer_(peer), size_(stream_.size()), done_(size_) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  virtual ~Lane() = default;

  [[nodiscard]] virtual int64_t scratch_size() const { return 0; }
  virtual void bind(const void* source, void* destination) {
    stream_.bind(direction_ == Pack ? "source" : "destination", direction_ == Pack ? source : destination);
  }
  virtual void begin(const Run& /*run*/) { done_ = 0; }
  /// Returns whether anything happened. Not for a lane that is done.
  virtual bool advance(Run& run) = 0;

  [[nodiscard]] bool is_done() const { return done_ == size_; }
  [[nodiscard]] bool combines() const { return stream_.combines(); }
  /// Stores nothing until `earlier` is done.
  void follow(const Lane* earlier) { earlier_ = earlier; }

 protected:
  [[nodiscard]] bool may_store() const { return earlier_ == nullptr || earlier_->is_done(); }

  Stream stream_;
  Direction direction_;
  int peer_;
  int64_t size_;
  int64_t done_;

 private:
  const Lane* earlier_ = nullptr;
};

}  // namespace typeflat::detail::exchanging
