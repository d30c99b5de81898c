#pragma once

#include "typeflat/array_exchange.hpp"
#include "typeflat/core.hpp"
#include "typeflat/datatype.hpp"
#include "typeflat/exchange.hpp"
#include "typeflat/file.hpp"
#include "typeflat/grid.hpp"
#include "typeflat/stage.hpp"
#include "typeflat/view.hpp"
#include "typeflat/view_check.hpp"
