#pragma once

#include <optional>

#include "check.hpp"

namespace typeflat::detail {

/// The first error that this rank met in a collective call, kept until all ranks can throw it together.
class Failure {
 public:
  /// Runs `action`, unless something has failed already.
  template <class Action>
  void attempt(Action action) {
    if (error_) return;
    try {
      action();
    } catch (const Error& error) {
      error_ = error;
    } catch (const std::bad_alloc&) {
      error_.emplace(ErrorClass::NoMem, "out of memory");
    } catch (const std::exception& error) {
      error_.emplace(ErrorClass::Other, error.what());
    }
  }
  /// Runs `action` in any case. An earlier error is the one that is kept.
  template <class Action>
  void attempt_anyway(Action action) {
    Failure later;
    later.attempt(action);
    if (!error_) error_ = later.error_;
  }

  [[nodiscard]] const std::optional<Error>& error() const { return error_; }
  void rethrow() const {
    if (error_) throw Error(*error_);
  }

 private:
  std::optional<Error> error_;
};

}  // namespace typeflat::detail
