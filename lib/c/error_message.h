#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/// Sets what `typeflat_error_message` gives. The Fortran module uses it for errors of its own.
void typeflat_set_error_message(const char* text);

#ifdef __cplusplus
}
#endif
