// A profiler, which prints what it has seen in MPI_Finalize. It reaches MPI in one of three ways:
//   BY_PMPI   calls the PMPI_ name, as the standard intends
//   BY_NEXT   looks up the next definition of the MPI_ name
//   BY_ALIAS  defines the PMPI_ name too, and looks up the next definition of that, as Darshan does
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#if defined(BY_PMPI)
#define NEXT(name) P##name
#elif defined(BY_NEXT)
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#else
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, "P" #name))
#endif

static int opens;
static int views;
static int bytes;
static int messages;

// NOLINTBEGIN(readability-*)
int MPI_File_open(MPI_Comm comm, const char* path, int amode, MPI_Info info, MPI_File* file) {
  ++opens;
  return NEXT(MPI_File_open)(comm, path, amode, info, file);
}

int MPI_File_set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                      const char* representation, MPI_Info info) {
  ++views;
  return NEXT(MPI_File_set_view)(file, displacement, etype, filetype, representation, info);
}

int MPI_File_write_all(MPI_File file, const void* buffer, int count, MPI_Datatype type, MPI_Status* status) {
  int size = 0;
  PMPI_Type_size(type, &size);
  bytes += count * size;
  return NEXT(MPI_File_write_all)(file, buffer, count, type, status);
}

#ifdef BY_ALIAS
#define ALIAS(name) extern __typeof__(name) P##name __attribute__((alias(#name)))
ALIAS(MPI_File_open);
ALIAS(MPI_File_set_view);
ALIAS(MPI_File_write_all);
#endif

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  ++messages;
  return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int target, int tag, MPI_Comm comm,
              MPI_Request* request) {
  ++messages;
  return PMPI_Isend(from, count, type, target, tag, comm, request);
}

int MPI_Finalize(void) {
  const int code = PMPI_Finalize();
  printf("opens %d, views %d, bytes %d, messages %d\n", opens, views, bytes, messages);
  return code;
}
// NOLINTEND(readability-*)
