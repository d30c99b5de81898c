"""Draws typeflat beside the best MPI, one panel of bars for each kind of case."""

from pathlib import Path

from matplotlib import pyplot


def draw(path: Path, panels: dict[str, dict[str, tuple[float, float]]]) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "typeflat", "font.size": 9})
    figure, all_axes = pyplot.subplots(1, len(panels), figsize=(10, 4.6), layout="constrained")
    for axes, (title, rates) in zip(all_axes, panels.items(), strict=True):
        for side, (label, colour) in enumerate((("typeflat", "#1f6fb4"), ("best MPI", "#b0b0b0"))):
            places = [row + 0.4 * side - 0.2 for row in range(len(rates))]
            axes.barh(places, [pair[side] for pair in rates.values()], 0.4, label=label, color=colour)
        axes.set_yticks(range(len(rates)), list(rates))
        axes.invert_yaxis()
        axes.set_title(title)
        axes.spines[["top", "right"]].set_visible(False)
    all_axes[0].legend(loc="lower right", frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
