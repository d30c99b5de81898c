#include "typeflat/exchange.hpp"

#include "connect.hpp"
#include "traffic.hpp"

namespace typeflat {

using namespace detail;
using namespace detail::exchanging;

Exchange::Exchange(MPI_Comm comm, const std::vector<Transfer>& sends, const std::vector<Transfer>& receives)
    : Exchange(connect(group_for_exchange(comm), {}, {sends, receives})) {}

Exchange::Exchange(std::unique_ptr<Traffic> traffic) : traffic_(std::move(traffic)) {}
Exchange::Exchange(Exchange&& other) noexcept = default;
Exchange& Exchange::operator=(Exchange&& other) noexcept = default;
Exchange::~Exchange() = default;

Traffic& Exchange::traffic() const {
  if (!traffic_) fail(ErrorClass::Arg, "the exchange has been moved from");
  return *traffic_;
}

void Exchange::run(const void* source, void* destination) { traffic().run(source, destination); }
void Exchange::start(const void* source, void* destination) { traffic().start(source, destination); }
bool Exchange::test() { return traffic().test(); }
void Exchange::wait() { traffic().wait(); }

}  // namespace typeflat
