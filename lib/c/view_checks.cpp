#include "boundary.hpp"
#include "typeflat/view_check.hpp"

using namespace typeflat;
using namespace typeflat::c;

namespace {

void give_report(ViewReport found, int64_t* overlap_bytes, int64_t* hole_bytes, const char** summary,
                 const char** svg) {
  static thread_local ViewReport report;
  report = std::move(found);
  if (overlap_bytes != nullptr) *overlap_bytes = report.figures.overlap_bytes;
  if (hole_bytes != nullptr) *hole_bytes = report.figures.hole_bytes;
  if (summary != nullptr) *summary = report.summary.c_str();
  if (svg != nullptr) *svg = report.svg.c_str();
  if (report.figures.checked_upper < report.figures.upper)
    fail(ErrorClass::Count, "the views are too irregular to check beyond byte ",
         report.figures.checked_upper);
}

}  // namespace

int typeflat_check_views(MPI_Comm comm, MPI_Offset displacement, MPI_Datatype filetype, int64_t tiles,
                         int64_t* overlap_bytes, int64_t* hole_bytes, const char** summary,
                         const char** svg) {
  return guarded([&] {
    give_report(check_views(comm, displacement, filetype, tiles), overlap_bytes, hole_bytes, summary, svg);
  });
}

int typeflat_check_views_layout(MPI_Comm comm, MPI_Offset displacement, typeflat_layout filetype,
                                int64_t tiles, int64_t* overlap_bytes, int64_t* hole_bytes,
                                const char** summary, const char** svg) {
  return guarded([&] {
    give_report(check_views(comm, displacement, any_type(filetype), tiles), overlap_bytes, hole_bytes,
                summary, svg);
  });
}

int typeflat_check_view_list(int64_t count, const int64_t* displacements, const typeflat_layout* filetypes,
                             const int64_t* tiles, int64_t* overlap_bytes, int64_t* hole_bytes,
                             const char** summary, const char** svg) {
  return guarded([&] {
    std::vector<RankView> views(array_of("displacements", displacements, count).size());
    for (std::size_t i = 0; i < views.size(); ++i)
      views[i] = {displacements[i],
                  layout_of(array_of("filetypes", filetypes, count)[i], "one of the filetypes"),
                  array_of("tiles", tiles, count)[i]};
    give_report(check_views(views), overlap_bytes, hole_bytes, summary, svg);
  });
}
