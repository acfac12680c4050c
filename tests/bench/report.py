"""The races, as tables and as a chart."""

from collections.abc import Iterator
from pathlib import Path

from race import Race
from table import Table, figure, verdict

INTERPRETER_TARGET = 1.5  # times as long as scalar C, on julia

# Each contender's label and colour.
LOOKS = {
    "dpvm": ("DPVM", "#d9591f"),
    "tuned": ("DPVM, assembly", "#f0a13a"),
    "lavapipe": ("lavapipe", "#2a6fb0"),
    "pocl": ("PoCL", "#6aaed6"),
    "interp": ("DPVM, interpreter", "#a8806a"),
    "scalar": ("Scalar C", "#b4b4b4"),
    "limit": ("Limit", "#505050"),
}


def times(races: list[Race]) -> Table:
    names = [name for name in LOOKS if any(name in race.results for race in races)]
    table = Table("Milliseconds for a launch", ["Workload", *(LOOKS[name][0] for name in names)])
    for race in races:
        table.add(race.workload.name, *(
            figure(race.results[name].best) if name in race.results else "" for name in names))
    return table


def ratios(races: list[Race]) -> Table:
    table = Table("Ratios", ["Workload", "Against", "Ratio", "Target"])
    for race in races:
        workload, results, peer = race.workload, race.results, race.faster_peer()
        goals = [("dpvm", workload.name, workload.target)]
        if workload.tuned:
            goals.append(("tuned", f"{workload.name}, assembly", workload.tuned.target))

        for name, label, target in goals:
            if peer and name in results:
                ratio = peer / results[name].best
                table.add(label, "the faster peer", f"{figure(ratio)} times as fast",
                          verdict(f"{target:g}", ratio >= target))

        if workload.name == "julia" and {"interp", "scalar"} <= results.keys():
            ratio = results["interp"].best / results["scalar"].best
            table.add("julia, interpreter", "scalar C", f"{figure(ratio)} times as long",
                      verdict(f"{INTERPRETER_TARGET}", ratio <= INTERPRETER_TARGET))
    return table


def details(races: list[Race]) -> Table:
    table = Table("Details", ["Workload", "Contender", "Best form", "Least ms", "Median ms",
                              "Launches", "Output matches"])
    for race in races:
        for name, result in race.results.items():
            table.add(race.workload.name, LOOKS[name][0], result.form, figure(result.best),
                      figure(result.median), str(result.launches), f"{result.agreement:.2%}")
    return table


def versions(races: list[Race]) -> Iterator[str]:
    found = {result.description for race in races for result in race.results.values()}
    return (f"- {description}" for description in sorted(found))


def chart(races: list[Race], threads: int, path: Path) -> None:
    """A panel for each race. A bar is a speed, on a linear scale, where the faster peer has 1."""
    from matplotlib.figure import Figure  # slow to import, and a quick run draws no chart

    heights = [len(race.results) + 0.5 for race in races]
    drawing = Figure(figsize=(8, 0.8 + 0.26 * sum(heights)), constrained_layout=True)
    panels = drawing.subplots(len(races), squeeze=False, gridspec_kw={"height_ratios": heights})
    drawing.suptitle(f"Speed against the faster of lavapipe and PoCL ({threads} threads)")

    for race, (panel,) in zip(races, panels):
        peer = race.faster_peer() or 0
        speeds = [peer / result.best for result in race.results.values()]
        labels = [LOOKS[name][0] + (f" ({result.form})" if name == "limit" else "")
                  for name, result in race.results.items()]
        notes = [f"{figure(speed)}×  ({figure(peer / speed)} ms)" for speed in speeds]

        bars = panel.barh(labels, speeds, color=[LOOKS[name][1] for name in race.results])
        panel.bar_label(bars, notes, padding=4, fontsize=8)
        panel.set_title(race.workload.name, loc="left", fontsize=10, fontweight="bold", pad=2)
        panel.set(xlim=(0, 1.25 * max(speeds)), xticks=[])
        panel.tick_params(length=0, labelsize=9)
        panel.invert_yaxis()
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    drawing.savefig(path, dpi=110)
