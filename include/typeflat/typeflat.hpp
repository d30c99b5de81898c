#pragma once

#include "typeflat/core.hpp"
#include "typeflat/datatype.hpp"
#include "typeflat/file.hpp"
#include "typeflat/grid.hpp"
#include "typeflat/stage.hpp"
#include "typeflat/view.hpp"
#include "typeflat/view_check.hpp"
