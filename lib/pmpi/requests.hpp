#pragma once

#include "served_file.hpp"

// The requests of nonblocking file calls are generalised requests of the host, so they mix with its own. The
// calls that test or wait advance and complete them first.
namespace typeflat::pmpi {

MPI_Request request_for(ServedFile& file, Ongoing ongoing);

int wait_for_one(decltype(&PMPI_Wait) host, MPI_Request* request, MPI_Status* status);
int test_one(decltype(&PMPI_Test) host, MPI_Request* request, int* flag, MPI_Status* status);
int wait_for_all(decltype(&PMPI_Waitall) host, int count, MPI_Request* requests, MPI_Status* statuses);
int test_all(decltype(&PMPI_Testall) host, int count, MPI_Request* requests, int* flag, MPI_Status* statuses);
int wait_for_any(decltype(&PMPI_Waitany) host, int count, MPI_Request* requests, int* index,
                 MPI_Status* status);
int test_any(decltype(&PMPI_Testany) host, int count, MPI_Request* requests, int* index, int* flag,
             MPI_Status* status);
int wait_for_some(decltype(&PMPI_Waitsome) host, int count, MPI_Request* requests, int* done, int* indices,
                  MPI_Status* statuses);
int test_some(decltype(&PMPI_Testsome) host, int count, MPI_Request* requests, int* done, int* indices,
              MPI_Status* statuses);
int free_request(decltype(&PMPI_Request_free) host, MPI_Request* request);

/// Completes those of the drop-in's that are done.
void advance(int count, const MPI_Request* requests);

/// For the calls that ask after requests and leave them in place.
struct Peek {
  int operator()(int (*host)(MPI_Request, int*, MPI_Status*), MPI_Request request, int* flag,
                 MPI_Status* status) const {
    advance(1, &request);
    return host(request, flag, status);
  }
  template <class Requests, class... Results>
  int operator()(int (*host)(int, Requests*, Results...), int count, Requests* requests,
                 Results... results) const {
    advance(count, requests);
    return host(count, requests, results...);
  }
};

}  // namespace typeflat::pmpi
