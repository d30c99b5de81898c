#include "named_types.hpp"

#include <algorithm>

#include <vector>

#include "layout_data.hpp"
#include "typeflat/builders.hpp"

namespace typeflat::detail {
namespace {

struct NamedType {
  Basic basic;
  MPI_Datatype type;
};

const std::vector<NamedType>& basic_types() {
  using enum Basic;
  static const std::vector<NamedType> types = {
      {Byte, MPI_BYTE},
      {Packed, MPI_PACKED},
      {Char, MPI_CHAR},
      {SignedChar, MPI_SIGNED_CHAR},
      {UnsignedChar, MPI_UNSIGNED_CHAR},
      {Wchar, MPI_WCHAR},
      {Short, MPI_SHORT},
      {UnsignedShort, MPI_UNSIGNED_SHORT},
      {Int, MPI_INT},
      {Unsigned, MPI_UNSIGNED},
      {Long, MPI_LONG},
      {UnsignedLong, MPI_UNSIGNED_LONG},
      {LongLong, MPI_LONG_LONG},
      {UnsignedLongLong, MPI_UNSIGNED_LONG_LONG},
      {Int8, MPI_INT8_T},
      {Int16, MPI_INT16_T},
      {Int32, MPI_INT32_T},
      {Int64, MPI_INT64_T},
      {Uint8, MPI_UINT8_T},
      {Uint16, MPI_UINT16_T},
      {Uint32, MPI_UINT32_T},
      {Uint64, MPI_UINT64_T},
      {Aint, MPI_AINT},
      {Offset, MPI_OFFSET},
      {Count, MPI_COUNT},
      {Float, MPI_FLOAT},
      {Double, MPI_DOUBLE},
      {LongDouble, MPI_LONG_DOUBLE},
      {Bool, MPI_C_BOOL},
      {FloatComplex, MPI_C_FLOAT_COMPLEX},
      {FloatComplex, MPI_C_COMPLEX},
      {DoubleComplex, MPI_C_DOUBLE_COMPLEX},
      {LongDoubleComplex, MPI_C_LONG_DOUBLE_COMPLEX},
      {CxxBool, MPI_CXX_BOOL},
      {CxxFloatComplex, MPI_CXX_FLOAT_COMPLEX},
      {CxxDoubleComplex, MPI_CXX_DOUBLE_COMPLEX},
      {CxxLongDoubleComplex, MPI_CXX_LONG_DOUBLE_COMPLEX},
      {Character, MPI_CHARACTER},
      {Logical, MPI_LOGICAL},
      {Integer, MPI_INTEGER},
      {Real, MPI_REAL},
      {DoublePrecision, MPI_DOUBLE_PRECISION},
      {Complex, MPI_COMPLEX},
      {FortranDoubleComplex, MPI_DOUBLE_COMPLEX},
#ifdef MPI_INTEGER1
      {Integer1, MPI_INTEGER1},
#endif
#ifdef MPI_INTEGER2
      {Integer2, MPI_INTEGER2},
#endif
#ifdef MPI_INTEGER4
      {Integer4, MPI_INTEGER4},
#endif
#ifdef MPI_INTEGER8
      {Integer8, MPI_INTEGER8},
#endif
#ifdef MPI_INTEGER16
      {Integer16, MPI_INTEGER16},
#endif
#ifdef MPI_REAL2
      {Real2, MPI_REAL2},
#endif
#ifdef MPI_REAL4
      {Real4, MPI_REAL4},
#endif
#ifdef MPI_REAL8
      {Real8, MPI_REAL8},
#endif
#ifdef MPI_REAL16
      {Real16, MPI_REAL16},
#endif
#ifdef MPI_COMPLEX4
      {Complex4, MPI_COMPLEX4},
#endif
#ifdef MPI_COMPLEX8
      {Complex8, MPI_COMPLEX8},
#endif
#ifdef MPI_COMPLEX16
      {Complex16, MPI_COMPLEX16},
#endif
#ifdef MPI_COMPLEX32
      {Complex32, MPI_COMPLEX32},
#endif
#ifdef MPI_LOGICAL1
      {Logical1, MPI_LOGICAL1},
#endif
#ifdef MPI_LOGICAL2
      {Logical2, MPI_LOGICAL2},
#endif
#ifdef MPI_LOGICAL4
      {Logical4, MPI_LOGICAL4},
#endif
#ifdef MPI_LOGICAL8
      {Logical8, MPI_LOGICAL8},
#endif
#ifdef MPI_LOGICAL16
      {Logical16, MPI_LOGICAL16},
#endif
  };
  return types;
}

struct PairType {
  MPI_Datatype type;
  MPI_Datatype value;
  MPI_Datatype index;
};

const std::vector<PairType>& pair_types() {
  static const std::vector<PairType> types = {
      {MPI_FLOAT_INT, MPI_FLOAT, MPI_INT},
      {MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT},
      {MPI_LONG_INT, MPI_LONG, MPI_INT},
      {MPI_2INT, MPI_INT, MPI_INT},
      {MPI_SHORT_INT, MPI_SHORT, MPI_INT},
      {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT},
      {MPI_2REAL, MPI_REAL, MPI_REAL},
      {MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION},
      {MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER},
#ifdef MPI_2COMPLEX
      {MPI_2COMPLEX, MPI_COMPLEX, MPI_COMPLEX},
      {MPI_2DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX},
#endif
  };
  return types;
}

int size_of(MPI_Datatype type) {
  int size = 0;
  check(MPI_Type_size(type, &size), "MPI_Type_size");
  return size;
}

}  // namespace

Element element_of(Basic basic, MPI_Datatype type) {
  Element element(basic);
  element.size = static_cast<std::uint8_t>(size_of(type));
  return element;
}

Layout pair_layout(const Layout& value, const Layout& index) {
  return structure({1, 1}, {0, divide_up(value.size(), index.alignment()) * index.alignment()},
                   {value, index});
}

Layout named_layout(MPI_Datatype type) {
  const int size = size_of(type);
  if (size == 0) {
    // By name, since some hosts keep MPI_LB and MPI_UB but refuse to compile them.
    const std::string name = name_of(type);
    return make_layout({}, name == "MPI_LB" ? Markers{0, {}} : name == "MPI_UB" ? Markers{{}, 0} : Markers{});
  }
  if (const auto basic = std::ranges::find(basic_types(), type, &NamedType::type);
      basic != basic_types().end()) {
    return Layout(element_of(basic->basic, type));
  }
  if (const auto pair = std::ranges::find(pair_types(), type, &PairType::type); pair != pair_types().end()) {
    return pair_layout(named_layout(pair->value), named_layout(pair->index));
  }
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  check(MPI_Type_get_true_extent(type, &lower, &extent), "MPI_Type_get_true_extent");
  if (lower != 0 || extent != size)
    fail(ErrorClass::Type, "a named type of ", size, " bytes is unknown and has a hole");
  return contiguous(size, Layout(Basic::Opaque));
}

}  // namespace typeflat::detail

MPI_Datatype typeflat::predefined_type(Element element) {
  using namespace detail;
  require_mpi();
  const int precision = element.precision < 0 ? MPI_UNDEFINED : element.precision;
  const int range = element.range < 0 ? MPI_UNDEFINED : element.range;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  if (element.type == Basic::Opaque) {
    type = MPI_BYTE;
  } else if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED) {
    const auto basic = std::ranges::find(basic_types(), element.type, &NamedType::basic);
    if (basic != basic_types().end()) type = basic->type;
  } else if (element.type == Basic::F90Integer) {
    check(MPI_Type_create_f90_integer(range, &type), "MPI_Type_create_f90_integer");
  } else if (element.type == Basic::F90Real) {
    check(MPI_Type_create_f90_real(precision, range, &type), "MPI_Type_create_f90_real");
  } else if (element.type == Basic::F90Complex) {
    check(MPI_Type_create_f90_complex(precision, range, &type), "MPI_Type_create_f90_complex");
  }
  if (type == MPI_DATATYPE_NULL || size_of(type) != element.size) {
    fail(ErrorClass::Type, "this MPI has no ", element.name(), " of ", int{element.size}, " bytes");
  }
  return type;
}
