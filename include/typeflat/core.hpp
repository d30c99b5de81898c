#pragma once

// Everything that needs no MPI.
#include "typeflat/box_copy.hpp"
#include "typeflat/builders.hpp"
#include "typeflat/chunks.hpp"
#include "typeflat/combine.hpp"
#include "typeflat/copy.hpp"
#include "typeflat/decomposition.hpp"
#include "typeflat/error.hpp"
#include "typeflat/external32.hpp"
#include "typeflat/layout.hpp"
#include "typeflat/members.hpp"
#include "typeflat/pack.hpp"
#include "typeflat/serialize.hpp"
#include "typeflat/subarray.hpp"
