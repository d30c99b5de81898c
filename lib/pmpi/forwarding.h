#pragma once

#include <stddef.h>
#include <stdint.h>

// No function takes more than seven arguments. Each, and the result, is an integer or a pointer. Forwarding
// words is safe in a process whose MPI has other handle types.
#define PARAMETERS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g
#define ARGUMENTS a, b, c, d, e, f, g
typedef intptr_t (*Function)(PARAMETERS);

// Defines the function `name`, which goes on to the one that `find("name")` gives.
#define FORWARD_NAME(name, find)                      \
  intptr_t forward_##name(PARAMETERS) __asm__(#name); \
  intptr_t forward_##name(PARAMETERS) {               \
    static _Atomic Function target;                   \
    if (target == NULL) target = find(#name);         \
    return target(ARGUMENTS);                         \
  }
