#include "picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>
#include <utility>

namespace typeflat::detail {
namespace {

constexpr int label_width = 130;
constexpr int plot_width = 640;
constexpr int lane_height = 16;

/// The bytes of the well-formed UTF-8 character that `text` starts with, if XML allows it, or else 0.
std::size_t character_at(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (size == 0 || size > text.size()) return 0;
  unsigned code = size == 1 ? lead : lead & (0xffU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = (code << 6) | (static_cast<unsigned>(byte) & 0x3fU);
  }
  const bool is_shortest = code >= std::array{0x20U, 0x80U, 0x800U, 0x10000U}[size - 1];
  const bool is_allowed =
      code < 0xd800 || (code >= 0xe000 && code < 0xfffe) || (code >= 0x10000 && code < 0x110000);
  return is_shortest && is_allowed ? size : 0;
}

/// As XML text, cut to what fits beside a lane.
std::string label_of(std::string_view name) {
  std::string label;
  for (int shown = 0; !name.empty(); ++shown) {
    if (shown == 18) return label + "…";
    const std::size_t size = character_at(name);
    if (size == 0) {
      label += '?';
    } else if (std::string_view("<>&\"'").find(name[0]) != std::string_view::npos) {
      label += "&#" + std::to_string(int{name[0]}) + ';';
    } else {
      label += name.substr(0, size);
    }
    name.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return label;
}

/// A few shades, so that neighbours merge. A single byte still shows.
double shade_of(double share) {
  return share <= 0 ? 0 : std::max(std::round(std::min(share, 1.0) * 4) / 4, 0.25);
}

void draw_lane(std::ostream& out, const Lane& lane, int top, double cell_width) {
  constexpr std::array colours{"#2166ac", "#d7191c", "#e68a00"};
  out << "<text x='" << label_width - 6 << "' y='" << top + 11 << "' text-anchor='end'>"
      << label_of(lane.name) << "</text>\n<rect x='" << label_width << "' y='" << top << "' width='"
      << plot_width << "' height='14' fill='#f1f1f1'/>\n";
  for (const double shade : {0.25, 0.5, 0.75, 1.0}) {
    const auto has_shade = [shade](double share) { return shade_of(share) == shade; };
    auto first = std::ranges::find_if(lane.shares, has_shade);
    if (first == lane.shares.end()) continue;
    out << "<path fill='none' stroke='" << colours[lane.kind] << "' stroke-width='14' opacity='" << shade
        << "' d='";
    const auto x_of = [&](auto cell) {
      return label_width +
             std::min<double>(static_cast<double>(cell - lane.shares.begin()) * cell_width, plot_width);
    };
    while (first != lane.shares.end()) {
      const auto last = std::find_if_not(first, lane.shares.end(), has_shade);
      out << 'M' << std::min(x_of(first), x_of(last) - 1) << ' ' << top + 7 << 'H' << x_of(last);
      first = std::find_if(last, lane.shares.end(), has_shade);
    }
    out << "'/>\n";
  }
}

}  // namespace

std::string draw(const std::vector<Panel>& panels) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(4);
  int top = 0;
  for (const Panel& panel : panels) {
    out << "<text x='" << label_width << "' y='" << top + 20 << "' font-weight='bold'>" << panel.title
        << "</text>\n";
    top += 28;
    const double cell_width = plot_width * static_cast<double>(panel.cell) /
                              static_cast<double>(std::max<int64_t>(panel.upper - panel.lower, 1));
    for (const Lane& lane : panel.lanes)
      draw_lane(out, lane, std::exchange(top, top + lane_height), cell_width);
    out << "<text x='" << label_width << "' y='" << top + 12 << "'>" << panel.lower << "</text>\n<text x='"
        << label_width + plot_width << "' y='" << top + 12 << "' text-anchor='end'>" << panel.upper
        << "</text>\n";
    top += 22;
  }
  return "<svg xmlns='http://www.w3.org/2000/svg' width='" + std::to_string(label_width + plot_width + 10) +
         "' height='" + std::to_string(top) +
         "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n" +
         out.str() + "</svg>\n";
}

}  // namespace typeflat::detail
