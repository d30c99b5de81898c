// Times put and get beside the same boxes moved by hand, and prints the seconds as JSON.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>
#include <map>
#include <numeric>

#include "typeflat/adios2.hpp"

namespace {

using Values = std::vector<double>;
using Variable = adios2::Variable<double>;
constexpr const char* path = "selections.bp";

/// A square array, of which every row is selected in `stripes` equal stripes with gaps between.
struct Stripes {
  std::size_t side;
  std::size_t stripes;
  std::size_t width = side / stripes / 2;

  [[nodiscard]] typeflat::Selection selection() const {
    const auto n = static_cast<std::int64_t>(side);
    const auto block = static_cast<std::int64_t>(width);
    return typeflat::Selection::hyperslab(
        {n, n}, {{0, 0}, {1, 2 * block}, {n, static_cast<std::int64_t>(stripes)}, {1, block}});
  }

  void by_hand(bool writes, adios2::Engine& engine, Variable variable, Values& data) const {
    Values box(stripes > 1 ? side * width : 0);
    for (std::size_t stripe = 0; stripe < stripes; ++stripe) {
      const auto copy_rows = [&] {
        for (std::size_t row = 0; stripes > 1 && row < side; ++row) {
          double* const in_data = &data[((row * stripes) + stripe) * width];
          writes ? std::copy_n(in_data, width, &box[row * width])
                 : std::copy_n(&box[row * width], width, in_data);
        }
      };
      double* const values = (stripes > 1 ? box : data).data();
      variable.SetSelection({{0, 2 * stripe * width}, {side, width}});
      if (writes) copy_rows();
      writes ? engine.Put(variable, values, adios2::Mode::Sync)
             : engine.Get(variable, values, adios2::Mode::Sync);
      if (!writes) copy_rows();
    }
  }

  /// The seconds to move the data, without opening and closing.
  double time(bool ours, bool writes, Values& data) const {
    adios2::ADIOS adios;
    adios2::IO io = adios.DeclareIO("io");
    adios2::Engine engine = io.Open(path, writes ? adios2::Mode::Write : adios2::Mode::ReadRandomAccess);
    const Variable variable = writes ? io.DefineVariable<double>("a", {side, side}, {0, 0}, {side, side})
                                     : io.InquireVariable<double>("a");
    const auto start = std::chrono::steady_clock::now();
    if (!ours) by_hand(writes, engine, variable, data);
    if (ours && writes) typeflat::adios2::put(engine, variable, selection(), data.data());
    if (ours && !writes) typeflat::adios2::get(engine, variable, selection(), data.data());
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    engine.Close();
    return seconds.count();
  }

  void report() const {
    Values data(side * stripes * width);
    std::iota(data.begin(), data.end(), 1);
    std::map<std::string, Values> samples;
    for (int round = 0; round < 22; ++round) {
      const bool ours = round % 2 == 0;
      Values found(data.size());
      samples[ours ? "put" : "put_peer"].push_back(time(ours, true, data));
      samples[ours ? "get_peer" : "get"].push_back(time(!ours, false, found));
      if (found != data) throw std::runtime_error("wrong result: the data read back");
      std::filesystem::remove_all(path);
    }
    std::cout << R"({"name": "adios2/)" << stripes << '/' << side << "/\"";
    for (auto& [name, seconds] : samples) {
      std::ranges::sort(seconds);
      std::cout << ", \"" << name << "\": " << seconds[seconds.size() / 2];
    }
    std::cout << '}';
  }
};

}  // namespace

int main() try {
  const char* separator = R"({"benchmarks": [)";
  for (const std::size_t stripes : {1U, 12U}) {
    for (const std::size_t side : {48U, 720U, 2400U}) {
      std::cout << std::exchange(separator, ", ");
      Stripes{side, stripes}.report();
    }
  }
  std::cout << "]}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
