#pragma once

// The names that the manual's snippets take for granted.
#include <fstream>
#include <iostream>
#include <typeflat/typeflat.hpp>

struct Particle {
  int id;
  std::array<double, 3> position;
};

extern MPI_Comm comm;
extern MPI_File fh;
extern MPI_Status status;
extern MPI_Datatype type, etype, filetype, memory_type, in_turn;
extern MPI_Offset disp, displacement, offset;
extern int rank, count;
extern std::int64_t nx, ny, nz;
extern std::string path;
extern void *buffer, *source, *destination, *result;
extern std::vector<double> values, cells;
extern typeflat::File file;
extern typeflat::Layout layout, element;
extern typeflat::Selection selection;
extern typeflat::Chunking chunking;
void use(std::int64_t, std::int64_t);
void* load_chunk(std::int64_t index);
