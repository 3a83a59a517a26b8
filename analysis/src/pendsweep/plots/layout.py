"""Choosing what to show of a map, along which axes, and as which kind of picture."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pendsweep.errors import PendsweepError
from pendsweep.plots import branches, curves, images, lines, lists, sections, table
from pendsweep.plots.colours import word_classes
from pendsweep.plots.panel import Page, Panel, Style, caption, place_label
from pendsweep.slices import Slice, unknown_name

# Each measure's most telling variables, the best first.
RUN_HEADLINES = (
    ("err_rel", "t_valid_rel"),
    ("critical_amplitude",),
    ("t_transfer", "share_max", "transfer_status"),
    ("mode_stable", "mode_floquet_max", "mode_period"),
    ("lyapunov", "lyapunov_spectrum"),
    ("growth_rate",),
)
STEADY_HEADLINES = (
    ("basin_regime", "attractor_count", "basin_fraction"),
    ("steady_theta1", "steady_count", "stable_count"),
    ("fold_I", "fold_count"),
)
LAST_HEADLINES = (("curve_I",), ("mode_frequency",))
MOST_OVERVIEW_PANELS = 6
MOST_PANELS_A_VARIABLE = 12
MOST_FACETS = 4
SHORT_AXIS = 6  # up to this, an axis beside a much longer one is a family of lines or panels


def map_page(whole: Slice, variables: Sequence[str], style: Style) -> Page:
    variables = [summary for name in variables for summary in whole.summaries_of(name)]
    whole.check_variables(variables)
    whole = _with_tolerances_spelled(whole)
    if style.kind == "section":
        notes = [place_label(whole, whole.fixed), _failures(whole.count_statuses())]
        return Page([sections.section_panel(whole, variables or whole.signals("section")[:2], style)], notes)
    names = list(variables) or _headlines(whole)
    plan = _arrange(whole, names, style, overview=not variables)
    names = _suited(plan, names)
    counts = plan.view.count_statuses()
    groups = plan.table_or_groups(names) if variables else _overview(plan, names, counts)
    panels = [panel for group in groups for panel in group]
    if not variables and not style.kind and len(sampled := sections.sampled_signals(whole)) > 1:
        panels.append(sections.section_panel(plan.view, sampled[:2], Style()))
    if not panels:
        raise PendsweepError("the map holds no results that can be drawn")
    side_by_side = len(plan.facets) > 1 and all(len(group) == len(plan.facets) for group in groups)
    minus = f"minus {whole.data.attrs['minus']}" if whole.is_difference else ""
    notes = [minus, place_label(plan.view, plan.view.fixed), _failures(counts)]
    return Page(panels, notes, len(plan.facets) if side_by_side and len(groups) > 1 else None)


def _with_tolerances_spelled(view: Slice) -> Slice:
    """A meaning such as `time until the error exceeds tol_abs` gets the study's value, if that is a number."""
    data = view.data.copy()
    for name, values in data.data_vars.items():
        measure = "critical_amplitude" if str(name).startswith("critical_amplitude") else "linear_error"
        for option in ("tol_abs", "tol_rel"):
            given = view.option(measure, option) or ""
            if option in values.attrs.get("long_name", "") and re.fullmatch(r"[\d.]+(e[-+]?\d+)?", given):
                values.attrs["long_name"] = values.attrs["long_name"].replace(option, f"{float(given):g}")
    return replace(view, data=data)


def _headlines(view: Slice) -> list[str]:
    """With several measures each gets its best variable shown before any gets a second."""
    of_the_user = (
        [f"t_{name}" for name in view.signals("first_passage")],
        [f"{name}_{kind}" for kind in ("mean", "std") for name in view.signals("statistics")],
        view.signals("section")[:1],
    )
    of_coordinates = [f"{name}_{kind}" for kind in ("rate", "mean") for name in view.typed_coordinates[:2]]
    attractor = [
        "regime",
        "cycles",
        "tumbles",
        "mean_omega",
        *of_coordinates,
        "period",
        "separation_mean",
        "t_settle",
    ]
    branch = [branches.usual_height(view.thinned(branches.MOST_BRANCH_POINTS)), "event_value"]
    final_state = [*(view.typed_coordinates[:3] or ["theta"]), "energy", "r_min"]
    ranked = [
        (rank, name)
        for headlines in (
            *of_the_user,
            *RUN_HEADLINES,
            attractor,
            *STEADY_HEADLINES,
            branch,
            *LAST_HEADLINES,
            final_state,
            ["step_error"],
        )
        for rank, name in enumerate(name for name in headlines if view.summaries_of(name)[0] in view.variables)
    ]
    names = list(dict.fromkeys(name for _, name in sorted(ranked, key=lambda entry: entry[0])))
    if view.threshold:
        return [view.threshold]
    if view.reduced_axis:
        names = [summary for name in names for summary in view.summaries_of(name)]
    if view.is_direction("direction") and (
        rates := [name for name in names if name == "mean_omega" or name in of_coordinates[:1]]
    ):
        names = [name for name in (*rates, "regime") if name in view.variables]
    return names or view.variables


def _suited(plan: "Plan", names: list[str]) -> list[str]:
    """After `reduce`, one line panel holds all fractions of a word, and a map needs a panel for the spread."""
    view = plan.view
    if not view.reduced_axis or not plan.axes:
        return names
    if len(view.axes) == 1 and not any(view.own_dimensions(name) for name in names if view.word_behind(name)):
        return list({view.word_behind(name) or name: name for name in names}.values())
    is_map = len(plan.axes) == 2 and not plan.family
    spread = f"{names[0].removesuffix('_mean')}_std"
    return [names[0], spread, *names[1:]] if is_map and plan.overview and spread in view.variables else names


def _overview(plan: "Plan", names: list[str], counts: Counter[str]) -> list[list[Panel]]:
    if not plan.axes and not any(_is_orbit_variable(plan.view, name) for name in names):
        return plan.table_or_groups(plan.view.variables)
    if any(plan.view.is_from("branch", name) for name in names) and plan.has_few_branches:
        names = [name for name in names if name != "event_value"]  # the diagrams mark the events
    failed = bool(set(counts) - {"ok", "pending"}) and len(plan.axes) == 2 and plan.style.kind != "surface"
    last = [plan.panels("status")] if failed and not plan.family and "status" not in names else []
    room = MOST_OVERVIEW_PANELS - sum(map(len, last))
    groups: list[list[Panel]] = []
    for name in names:
        if plan.style.kind == "surface" and word_classes(plan.view.data[name]):
            continue
        if groups and room < len(plan.facets):
            break
        group = plan.panels(name)
        if not all(panel.dull for panel in group) and (len(group) <= room or not groups):
            groups.append(group)
            room -= len(group)
    return (groups or [plan.panels(names[0])]) + last


def _failures(counts: Counter[str]) -> str:
    others = [f"{count:,} {word}" for word, count in counts.items() if word != "ok"]
    return f"of {counts.total():,} points: {', '.join(others)}" if others else ""


def _is_orbit_variable(view: Slice, name: str) -> bool:
    return view.is_from("branch", name) or view.is_from("period_curve", name)


def _arrange(view: Slice, names: Sequence[str], style: Style, overview: bool) -> "Plan":
    """Keeps the longest axes. Of the rest, a very short one makes facets, and others are cut in the middle."""
    chosen = [view.cases_with(name) or name for name in (style.x, style.y) if name is not None]
    if style.y and view.cases_with(style.y):
        raise PendsweepError(
            f"{style.y} belongs to a list of cases, and can be drawn only across; use -x {style.y}"
        )
    for name in chosen:
        if name in view.fixed:
            raise PendsweepError(f"{name} has a single value here, so nothing can be drawn along it")
        if name not in view.axes:
            raise unknown_name("axis", name, view.axes)
    if len(set(chosen)) < len(chosen):
        raise PendsweepError("x and y must be different axes")
    room = 1 if any(view.is_from("branch", name) for name in names) else 2
    by_length = sorted(view.axes, key=view.size)[::-1]  # of equals, the later one first
    ranked = chosen + [name for name in by_length if name not in chosen]
    kept, rest = ranked[:room], ranked[room:]
    facet = rest.pop() if rest and view.size(rest[-1]) <= MOST_FACETS else None
    for name in rest:
        view = view.fix(name, view.size(name) // 2)
    if style.kind in ("map", "surface") and len(kept) < room:
        raise PendsweepError(f"a {style.kind} needs more axes than this slice has; leave out --kind or an --at")
    # As in the file, the last axis runs across.
    axes = sorted(
        kept, key=lambda name: (not (style.x and name == chosen[0]), name == style.y, -view.axes.index(name))
    )
    family = None
    if len(axes) == 2:
        short, long = ranked[1], ranked[0]
        if style.kind == "lines" or (style.x and view.cases_with(style.x)):
            family = axes[1] if chosen else short
        elif not style.kind and not style.y and view.size(short) <= min(SHORT_AXIS, view.size(long) / 3):
            family = short
    return Plan(view, axes, facet, family, style, overview)


@dataclass(frozen=True)
class Plan:
    view: Slice
    axes: list[str]  # horizontal, then vertical
    facet: str | None  # a further axis, with a panel for each value
    family: str | None  # the one of `axes` that has a line for each value
    style: Style
    overview: bool

    @cached_property
    def facets(self) -> dict[str, Slice]:
        most = lines.MOST_POINTS if len(self.axes) < 2 or self.family else images.MOST_CELLS
        view = self.view.thinned(images.MOST_SURFACE_CELLS if self.style.kind == "surface" else most)
        return _split({"": view}, self.facet) if self.facet else {"": view}

    @property
    def has_few_branches(self) -> bool:
        if not self.axes or self.style.kind == "lines":
            return True
        return self.style.kind != "surface" and self.view.size(self.axes[0]) <= SHORT_AXIS

    def table_or_groups(self, names: Sequence[str]) -> list[list[Panel]]:
        drawn = [name for name in names if self.axes or _is_orbit_variable(self.view, name)]
        listed = [name for name in names if name not in drawn]
        return [self.panels(name) for name in drawn] + (
            [table.table_panels(self.view, listed)] if listed else []
        )

    def panels(self, name: str) -> list[Panel]:
        if self.view.is_from("branch", name):
            return self._branch_panels(name)
        if self.view.is_from("period_curve", name):
            return [curves.curve_panel(view, place) for place, view in self.facets.items()]
        if not self.axes:
            return table.table_panels(self.view, [name])
        along = [axis for axis in self.axes if axis != self.family]
        entries = lists.list_dimension(self.view, name)
        in_words = word_classes(self.view.data[name]) is not None
        if entries and (len(along) == 1 or (entries != "attractor" and not in_words)):
            views = _split(self.facets, self.family) if self.family else self.facets
            return [lists.list_panel(view, name, along, self.style, place) for place, view in views.items()]
        if len(along) == 1:
            return [
                panel
                for place, view in self.facets.items()
                for panel in lines.line_panels(view, name, along[0], self.style, place)
            ]
        x, y = self.axes
        if (
            name in ("regime", "basin_regime")
            and self.overview
            and not self.view.is_difference
            and len(self.view.own_dimensions(name)) == 1
        ):
            return images.coexistence_panels(self.facets, name, x, y)
        return images.image_panels(self.facets, name, x, y, self.style, self._most_images(name))

    def _most_images(self, name: str) -> int:
        if not self.overview:
            return max(1, MOST_PANELS_A_VARIABLE // len(self.facets))
        own = self.view.own_dimensions(name)
        return 2 if "direction" in own else 3 if "mode" in own else 1

    def _branch_panels(self, name: str) -> list[Panel]:
        if not self.has_few_branches:
            return [branches.surface_panel(view, self.axes[0], place) for place, view in self.facets.items()]
        points = _split(self.facets, self.axes[0]) if self.axes else self.facets
        return [branches.diagram_panel(view, name, self.style, place) for place, view in points.items()]


def _split(views: dict[str, Slice], axis: str) -> dict[str, Slice]:
    """A slice for each value of the axis, or for an even choice of them, by its caption."""
    parts = {}
    for place, view in views.items():
        stride = -(-view.size(axis) * len(views) // MOST_PANELS_A_VARIABLE)
        for index in range(0, view.size(axis), stride):
            part = view.fix(axis, index)
            parts[caption(place, place_label(view, {axis: part.fixed[axis]}))] = part
    return parts
