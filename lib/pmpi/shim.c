// libtypeflat_pmpi.so itself. It depends on nothing but the C library, so that preloading it changes no
// process without MPI. The first MPI call loads the engine, which lies beside it. If the program has
// another MPI than the engine, or a tool that would bypass it, every call goes on untouched.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calls.h"
#include "forwarding.h"

// Null where typeflat is not in use.
static void* engine;
static const char* mpi_library;
// Every MPI library has this, and the drop-in does not.
static const char* const probe = "PMPI_Get_library_version";

static _Noreturn void stop(const char* reason, const char* first, const char* second) {
  fprintf(stderr, "libtypeflat_pmpi.so: %s%s%s\n", reason, first, second);
  _exit(1);
}

static const char* library_of(const void* symbol) {
  Dl_info info;
  return dladdr(symbol, &info) != 0 ? info.dli_fname : "?";
}

static void* in_loaded(const char* library, const char* name) {
  void* const object = dlopen(library[0] != '\0' ? library : NULL, RTLD_LAZY | RTLD_NOLOAD);
  if (object == NULL) return NULL;
  void* const found = dlsym(object, name);
  dlclose(object);
  return found;
}

static const struct link_map* object_of(const void* symbol) {
  Dl_info info;
  void* map = NULL;
  return dladdr1(symbol, &info, &map, RTLD_DL_LINKMAP) != 0 ? map : NULL;
}

// An interpreter may have loaded its MPI privately, so every object from `map` on is asked.
static void* find_from(const struct link_map* map, const char* name) {
  for (; map != NULL; map = map->l_next) {
    void* const found = in_loaded(map->l_name, name);
    if (found != NULL && object_of(found) != object_of(&engine)) return found;
  }
  return NULL;
}

typedef const ElfW(Shdr) Section;

// An ELF file, mapped. Without sections if it cannot be read.
typedef struct {
  char* bytes;
  size_t size;
  Section* sections;
  size_t section_count;
} Image;

static Image map_image(const char* path) {
  Image image = {MAP_FAILED, 0, NULL, 0};
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return image;
  struct stat status;
  if (fstat(file, &status) == 0 && (size_t)status.st_size >= sizeof(ElfW(Ehdr))) {
    image.size = (size_t)status.st_size;
    image.bytes = mmap(NULL, image.size, PROT_READ, MAP_PRIVATE, file, 0);
  }
  close(file);
  if (image.bytes == MAP_FAILED || memcmp(image.bytes, ELFMAG, SELFMAG) != 0) return image;
  const ElfW(Ehdr)* const header = (const void*)image.bytes;
  if (header->e_shoff > image.size || header->e_shnum > (image.size - header->e_shoff) / sizeof(Section))
    return image;
  image.sections = (const void*)(image.bytes + header->e_shoff);
  image.section_count = header->e_shnum;
  return image;
}

static void unmap_image(const Image* image) {
  if (image->bytes != MAP_FAILED) munmap(image->bytes, image->size);
}

// The entries of a section, and the strings that they refer to.
typedef struct {
  const void* entries;
  size_t size;
  const char* names;
  size_t names_size;
} Table;

static bool is_inside(const Image* image, Section* section) {
  return section->sh_offset <= image->size && section->sh_size <= image->size - section->sh_offset;
}

// Empty if there is none of this type.
static Table table_of(const Image* image, ElfW(Word) type) {
  for (size_t i = 0; i < image->section_count; ++i) {
    Section* const section = &image->sections[i];
    if (section->sh_type != type || section->sh_link >= image->section_count) continue;
    Section* const names = &image->sections[section->sh_link];
    if (!is_inside(image, section) || !is_inside(image, names)) continue;
    return (Table){image->bytes + section->sh_offset, section->sh_size, image->bytes + names->sh_offset,
                   names->sh_size};
  }
  return (Table){0};
}

// Whether a library that the engine needs is loaded, and leads to `mpi`. Loading the engine to find out would
// bring a second MPI into the process, and run its constructors.
static bool is_built_for(const char* path, const void* mpi) {
  const Image image = map_image(path);
  const Table table = table_of(&image, SHT_DYNAMIC);
  if (table.size == 0) stop("cannot read its engine: ", path, "");
  const ElfW(Dyn)* const entries = table.entries;
  bool found = false;
  for (size_t i = 0; i < table.size / sizeof(*entries) && !found; ++i)
    found = entries[i].d_tag == DT_NEEDED && in_loaded(table.names + entries[i].d_un.d_val, probe) == mpi;
  unmap_image(&image);
  return found;
}

typedef enum { DEFINES, IMPORTS } Use;

// Whether the file at `path` makes that use of `name`, by its symbol table of this type.
static bool has_symbol(const char* path, ElfW(Word) type, Use use, const char* name) {
  const Image image = map_image(path);
  const Table table = table_of(&image, type);
  const ElfW(Sym)* const symbols = table.entries;
  const size_t size = strlen(name) + 1;
  bool found = false;
  for (size_t i = 0; i < table.size / sizeof(*symbols) && !found; ++i) {
    const bool has_use = (symbols[i].st_shndx == SHN_UNDEF) == (use == IMPORTS);
    found = has_use && symbols[i].st_name + size <= table.names_size &&
            memcmp(table.names + symbols[i].st_name, name, size) == 0;
  }
  unmap_image(&image);
  return found;
}

// Whether the program's own file holds an MPI. A stripped one does not tell.
static bool program_holds_mpi(void) { return has_symbol("/proc/self/exe", SHT_SYMTAB, DEFINES, "PMPI_Init"); }

// From the launcher, since the program's MPI cannot be asked without knowing its handles. Null without one.
static const char* launched_rank(void) {
  const char* const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
  const char* rank = NULL;
  for (size_t i = 0; i < sizeof(names) / sizeof(names[0]) && rank == NULL; ++i) rank = getenv(names[i]);
  return rank;
}

static bool is_first_rank(void) {
  const char* const rank = launched_rank();
  return rank == NULL || strcmp(rank, "0") == 0;
}

static void* find_next(const char* name) {
  void* next = dlsym(RTLD_NEXT, name);
  if (next == NULL) next = find_from(object_of(&engine)->l_next, name);
  // A program that loads this library itself has loaded its MPI before.
  return next != NULL ? next : find_from(object_of(find_from(_r_debug.r_map, probe)), name);
}

// The definition of `name` in a tool that lies between this library and the MPI, or null.
static void* in_later_tool(const char* name) {
  void* const next = find_next(name);
  return next != in_loaded(mpi_library, name) ? next : NULL;
}

// A later tool is called first, and its call of the PMPI_ name comes back here. One that looks for the next
// definition instead, as Darshan does, would give the drop-in's handles to the host. Returns such a tool, or
// null.
static const char* find_bypassing_tool(void) {
#define PROFILING_NAME(name, ...) "PMPI_" #name,
  static const char* const names[] = {TYPEFLAT_CALLS(PROFILING_NAME)};
  for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); ++i) {
    const char* const plain = names[i] + 1;
    const void* const wrappers[] = {in_later_tool(plain), in_later_tool(names[i])};
    for (size_t k = 0; k < 2; ++k) {
      if (wrappers[k] == NULL) continue;
      const char* const tool = library_of(wrappers[k]);
      if (has_symbol(tool, SHT_DYNSYM, DEFINES, plain) && !has_symbol(tool, SHT_DYNSYM, IMPORTS, names[i]))
        return tool;
    }
  }
  return NULL;
}

static void explain_absence(const char* reason, const char* library) {
  static atomic_flag is_said = ATOMIC_FLAG_INIT;
  if (!is_first_rank() || atomic_flag_test_and_set(&is_said)) return;
  fprintf(stderr, "libtypeflat_pmpi.so: typeflat is not in use: %s%s\n", reason, library);
}

static void explain_static_mpi(void) {
  explain_absence("this program's MPI is linked statically, or is a stub", "");
}

// A program with MPI inside it never calls this library, so the first rank of a job looks for that at once.
__attribute__((constructor)) static void look_for_static_mpi(void) {
  const int error = errno;
  if (launched_rank() != NULL && is_first_rank() && program_holds_mpi()) explain_static_mpi();
  errno = error;
}

static void load_engine(void) {
  const void* const mpi = find_from(_r_debug.r_map, probe);
  char own[PATH_MAX];
  char path[PATH_MAX + sizeof(TYPEFLAT_ENGINE)];
  if (realpath(library_of((const void*)&engine), own) == NULL) stop("cannot find its own folder", "", "");
  snprintf(path, sizeof(path), "%.*s/%s", (int)(strrchr(own, '/') - own), own, TYPEFLAT_ENGINE);
  if (mpi == NULL || object_of(mpi) == _r_debug.r_map) {
    explain_static_mpi();
    return;
  }
  mpi_library = library_of(mpi);
  if (!is_built_for(path, mpi)) {
    explain_absence("this program uses another MPI than it was built for: ", mpi_library);
    return;
  }
  const char* const tool = find_bypassing_tool();
  if (tool != NULL) {
    explain_absence("to have both, put this tool before it in LD_PRELOAD: ", tool);
    return;
  }
  engine = dlopen(path, RTLD_LAZY);
  if (engine == NULL) stop("cannot load its engine: ", dlerror(), "");
}

// The definition of `name` that the program would have called. Also settles `engine`.
static Function in_host(const char* name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  void* const next = find_next(name);
  if (next == NULL) {
    const bool has_mpi = find_from(_r_debug.r_map, probe) != NULL;
    stop("the program's MPI has no ", name,
         has_mpi ? "" : " to call: link a statically linked MPI without this library");
  }
  pthread_once(&once, load_engine);
  return (Function)next;
}

// Where a call of `name` goes.
static Function target_of(const char* name) {
  const Function host = in_host(name);
  if (engine == NULL || (name[0] != 'P' && in_later_tool(name) != NULL)) return host;
  char profiling_name[64];
  snprintf(profiling_name, sizeof(profiling_name), "%s%s", name[0] == 'P' ? "" : "P", name);
  Function (*const entry)(const char*, Function) = dlsym(engine, "typeflat_pmpi_entry");
  return entry(profiling_name, in_host(profiling_name));
}

// Fortran bindings call the PMPI_ names, so those are defined too.
#define FORWARD(name, ...) FORWARD_NAME(MPI_##name, target_of) FORWARD_NAME(PMPI_##name, target_of)
TYPEFLAT_CALLS(FORWARD)

static int start(const char* name, PARAMETERS) {
  const int code = (int)in_host(name)(ARGUMENTS);
  if (code == 0 && engine != NULL) ((void (*)(void))dlsym(engine, "typeflat_pmpi_start"))();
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
