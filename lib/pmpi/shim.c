// libtypeflat_pmpi.so itself. It depends on nothing but the C library, so that preloading it changes no
// process without MPI. The first MPI call loads the engine, which lies beside it.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "calls.h"

// No function takes more than seven arguments, and each is an integer or a pointer. Forwarding words keeps
// this file safe in a process whose MPI has other handle types.
#define PARAMETERS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g
#define ARGUMENTS a, b, c, d, e, f, g
typedef int (*Function)(PARAMETERS);

static void* engine;

static _Noreturn void stop(const char* reason, const char* first, const char* second) {
  fprintf(stderr, "libtypeflat_pmpi.so: %s%s%s\n", reason, first, second);
  _exit(1);
}

static const char* library_of(const void* symbol) {
  Dl_info info;
  return dladdr(symbol, &info) != 0 ? info.dli_fname : "?";
}

// An interpreter may have loaded its MPI privately, so every object is asked.
static void* find_in_process(const char* name) {
  void* found = NULL;
  for (const struct link_map* map = _r_debug.r_map; map != NULL && found == NULL; map = map->l_next) {
    void* const object = dlopen(map->l_name[0] != '\0' ? map->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (object == NULL) continue;
    found = dlsym(object, name);
    dlclose(object);
  }
  return found;
}

static void load_engine(void) {
  const char* const probe = "PMPI_Get_library_version";
  const void* const theirs = find_in_process(probe);
  char own[PATH_MAX];
  char path[PATH_MAX + sizeof(TYPEFLAT_ENGINE)];
  if (realpath(library_of((const void*)&engine), own) == NULL) stop("cannot find its own folder", "", "");
  snprintf(path, sizeof(path), "%.*s/%s", (int)(strrchr(own, '/') - own), own, TYPEFLAT_ENGINE);
  engine = dlopen(path, RTLD_LAZY);
  if (engine == NULL) stop("cannot load its engine: ", dlerror(), "");
  const void* const ours = dlsym(engine, probe);
  if (ours == theirs) return;
  snprintf(path, sizeof(path), ", but this program uses another MPI: %s", library_of(theirs));
  stop("built for ", library_of(ours), path);
}

static void* in_engine(const char* name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_engine);
  return dlsym(engine, name);
}

static Function in_host(const char* name) {
  void* const in_dependencies = in_engine(name);
  void* const next = dlsym(RTLD_NEXT, name);
  return (Function)(next != NULL ? next : in_dependencies);
}

static Function served(const char* name) {
  Function (*const entry)(const char*, Function) = in_engine("typeflat_pmpi_entry");
  return entry(name, in_host(name));
}

// Fortran bindings call the PMPI_ names, so those are defined too.
#define FORWARD(name, ...)                               \
  int forward_##name(PARAMETERS) __asm__("PMPI_" #name); \
  int forward_##name(PARAMETERS) {                       \
    static _Atomic Function target;                      \
    if (target == NULL) target = served("PMPI_" #name);  \
    return target(ARGUMENTS);                            \
  }                                                      \
  int alias_##name(PARAMETERS) __asm__("MPI_" #name) __attribute__((alias("PMPI_" #name)));
TYPEFLAT_CALLS(FORWARD)

static int start(const char* name, PARAMETERS) {
  const int code = in_host(name)(ARGUMENTS);
  void (*const on_start)(void) = in_engine("typeflat_pmpi_start");
  if (code == 0) on_start();
  return code;
}

// Each goes on under its own name, so that a profiler's MPI_Init still runs.
#define START(name)                            \
  int start_##name(PARAMETERS) __asm__(#name); \
  int start_##name(PARAMETERS) { return start(#name, ARGUMENTS); }
START(MPI_Init)
START(PMPI_Init)
START(MPI_Init_thread)
START(PMPI_Init_thread)
