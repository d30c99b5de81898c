// Makes the host look GPU-aware. "Device" memory faults when touched; only these functions reach what lies
// behind it.
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>
#include <sys/mman.h>

enum { SIZE = 1 << 20 };
static char behind[SIZE];
static char* device;

void* device_memory(void) {
  if (device == NULL) device = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return device;
}

void* reach(const void* buffer) {
  const char* const start = buffer;
  return device != NULL && start >= device && start < device + SIZE ? behind + (start - device)
                                                                    : (void*)buffer;
}

#define HOST(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-*)
int MPIX_Query_cuda_support(void) { return 1; }

int PMPI_Pack(const void* from, int count, MPI_Datatype type, void* to, int size, int* position,
              MPI_Comm comm) {
  return HOST(PMPI_Pack)(reach(from), count, type, reach(to), size, position, comm);
}

int PMPI_Sendrecv(const void* from, int sent, MPI_Datatype sent_type, int target, int sent_tag, void* to,
                  int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Status* status) {
  return HOST(PMPI_Sendrecv)(reach(from), sent, sent_type, target, sent_tag, reach(to), count, type, source,
                             tag, comm, status);
}
// NOLINTEND(readability-*)
