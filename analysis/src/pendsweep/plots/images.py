"""A variable over two axes, as coloured cells or as a surface."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, TwoSlopeNorm, to_rgba
from matplotlib.patches import Patch

from pendsweep.errors import PendsweepError
from pendsweep.plots import marks
from pendsweep.plots.colours import (
    OTHERS,
    Classes,
    Gradient,
    colour_scale,
    gradient,
    mixture_colour,
    word_classes,
)
from pendsweep.plots.panel import (
    Axes3D,
    Key,
    Panel,
    Style,
    axis_label,
    caption,
    is_even,
    is_geometric,
    label_grid,
    label_space,
    meaning_of,
    place_label,
    plain_log_ticks,
    value_label,
)
from pendsweep.slices import Array, Slice, words_of

MOST_CELLS = 1024
MOST_SURFACE_CELLS = 100


@dataclass(frozen=True)
class Image:
    view: Slice
    variable: str
    x: str
    y: str
    values: Array
    own: dict[str, int]
    place: str

    @property
    def finite(self) -> Array:
        return self.values[np.isfinite(self.values)]


def image_panels(
    facets: Mapping[str, Slice], variable: str, x: str, y: str, style: Style, most: int
) -> list[Panel]:
    """A panel for each facet and for each of the first `most` bodies, modes or entries, on one scale."""
    images = [
        image for place, view in facets.items() for image in _read_images(view, variable, x, y, place, most)
    ]
    described = images[0].view.data[variable]
    values = np.concatenate([image.finite for image in images])
    dull = not values.size
    titles = [caption(meaning_of(described), image.place) for image in images]
    if style.kind == "surface":
        if words_of(described):
            raise PendsweepError(f"{variable} holds words, which make no surface; draw it as a map")
        shading = gradient(variable, values, style)
        return [
            Panel(title, partial(_draw_surface, image, shading, style), three_d=True, dull=dull)
            for title, image in zip(titles, images, strict=True)
        ]
    scale = colour_scale(described, values, style)
    return [
        Panel(title, partial(_draw_cells, image, scale, style), dull=dull)
        for title, image in zip(titles, images, strict=True)
    ]


def coexistence_panels(facets: Mapping[str, Slice], variable: str, x: str, y: str) -> list[Panel]:
    """Which regimes occur together at a point: among its attractors, or in the two directions of a sweep."""
    images = []
    title = "regimes that coexist"
    for place, view in facets.items():
        words = words_of(view.data[variable])
        regimes = view.read(variable).transpose(..., y, x).to_numpy()
        sets = np.sum([(regimes == number).any(axis=0) * 2**number for number in words], axis=0)
        if variable == "basin_regime" and "stable_count" in view.variables:
            # A sample of starts misses a small basin, while the count of stable steady states is exact.
            can_rest = view.read("stable_count").transpose(y, x).to_numpy() > 0
            sets |= can_rest * 2 ** next(number for number, word in words.items() if word == "rest")
        elif variable == "basin_regime":
            title = f"regimes reached from {view.option('coexistence', 'starts')} starts"
        images.append(Image(view, variable, x, y, np.where(sets > 0, sets, np.nan), {}, place))
    found = [int(bits) for bits in np.unique(np.concatenate([image.finite for image in images]))]
    names = {bits: " + ".join(word for number, word in words.items() if bits >> number & 1) for bits in found}
    alone = word_classes(view.data[variable]) or Classes({}, {})
    colour_of = {word: alone.colours[number] for number, word in words.items()}
    scale = Classes(names, {bits: mixture_colour(name.split(" + "), colour_of) for bits, name in names.items()})
    return [
        Panel(caption(title, image.place), partial(_draw_cells, image, scale, Style()), dull=not found)
        for image in images
    ]


def _read_images(view: Slice, variable: str, x: str, y: str, place: str, most: int) -> list[Image]:
    dimensions = view.own_dimensions(variable)
    images: list[Image] = []
    for indices in itertools.islice(np.ndindex(*map(view.size, dimensions)), most):
        own = dict(zip(dimensions, map(int, indices), strict=True))
        values = view.read(variable, own).transpose(y, x).to_numpy().astype(float)
        if not images or np.isfinite(values).any():  # the far end of a list is mostly empty
            images.append(Image(view, variable, x, y, values, own, caption(place, place_label(view, own))))
    return images


def _edges(centres: Array) -> Array:
    if is_geometric(centres):
        return np.asarray(np.exp(_edges(np.log(centres))))
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])


def _swatch(colour: str, label: str) -> Patch:
    return Patch(facecolor=colour, edgecolor="0.4", linewidth=0.5, label=label)


def _draw_cells(image: Image, scale: Classes | Gradient, style: Style, axes: Axes) -> Key:
    if isinstance(scale, Classes):
        colours = _colour_by_class(image, scale, axes)
    else:
        colours = _colour_by_gradient(image, scale, style, axes)
    key = _colour_missing(image, colours)
    x, y = image.view.coordinate(image.x), image.view.coordinate(image.y)
    x_edges, y_edges = _edges(x), _edges(y)
    if is_even(x) and is_even(y):
        extent = (x_edges[0], x_edges[-1], y_edges[0], y_edges[-1])
        axes.imshow(colours, origin="lower", extent=extent, aspect="auto", interpolation="none")
    else:
        axes.pcolormesh(x_edges, y_edges, colours, rasterized=True)
    label_grid(axes, image.view, image.x, image.y)
    if image.variable in marks.BOUNDED_VARIABLES and (
        boundary := marks.validity_boundary(image.view, image.own, image.x, image.y)
    ):
        key += boundary.draw(axes, x, y)
    axes.set(xlim=(x_edges.min(), x_edges.max()), ylim=(y_edges.min(), y_edges.max()))
    return key


def _name_others(numbers: Array) -> str:
    return ", ".join(f"{number:g}" for number in numbers) if numbers.size <= 2 else "other"


def _colour_by_class(image: Image, scale: Classes, axes: Axes) -> Array:
    colours = np.ones((*image.values.shape, 4))
    swatches = []
    for number, name in scale.names.items():
        if (cells := image.values == number).any():
            colours[cells] = to_rgba(scale.colours[number])
            swatches.append(_swatch(scale.colours[number], name.replace(" + ", "\n+ ")))
    if (cells := np.isfinite(image.values) & ~np.isin(image.values, list(scale.names))).any():
        colours[cells] = to_rgba(OTHERS)
        swatches.append(_swatch(OTHERS, _name_others(np.unique(image.values[cells]))))
    if swatches:
        axes.legend(
            handles=swatches,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize="small",
            handlelength=1,
            borderaxespad=0.1,
        )
    return colours


def _show_both_signs(bar: Axes) -> None:
    """Each sign keeps half of the bar if one would otherwise be too thin to see."""
    low, high = bar.get_ylim()
    if min(-low, high) > 0.05 * (high - low):
        bar.set_yscale("linear")
    else:
        ticks = [low, 0, high / 2, high] if high > -low else [low, low / 2, 0, high]
        bar.set_yticks(ticks, [f"{tick:.2g}".replace("-", "\N{MINUS SIGN}") for tick in ticks])


def _colour_by_gradient(image: Image, scale: Gradient, style: Style, axes: Axes) -> Array:
    shading = ScalarMappable(scale.norm, scale.colours)
    if image.finite.size:
        # As an inset the bar stays beside its panel, however wide a legend in the same column is.
        bar = axes.figure.colorbar(shading, cax=axes.inset_axes((1.03, 0, 0.045, 1)), extend=scale.extend)
        bar.set_label(style.label or value_label(image.view.data[image.variable]))
        if isinstance(scale.norm, TwoSlopeNorm):
            _show_both_signs(bar.ax)
        elif isinstance(scale.norm, LogNorm):
            plain_log_ticks(bar.ax.yaxis, *bar.ax.get_ylim())
    return np.asarray(scale.colours(scale.norm(np.nan_to_num(image.values).ravel()))).reshape(
        *image.values.shape, 4
    )


def _colour_missing(image: Image, colours: Array) -> Key:
    """Cells without a value get the colour of the reason."""
    key: Key = []
    for reason in marks.reasons_for_gaps(image.view, image.variable, image.own, (image.y, image.x)):
        if (cells := reason.places & (reason.covers_values | ~np.isfinite(image.values))).any():
            colours[cells] = to_rgba(reason.colour)
            key.append(_swatch(reason.colour, reason.label))
    return key


def _draw_surface(image: Image, scale: Gradient, style: Style, axes: Axes3D) -> Key:
    data = image.view.data
    x, y = np.meshgrid(image.view.coordinate(image.x), image.view.coordinate(image.y))
    if image.finite.size:
        heights = np.clip(image.values, *style.limits) if style.limits else image.values
        cells: Sequence[int] = heights.shape
        axes.plot_surface(
            x,
            y,
            heights,
            rcount=cells[0],
            ccount=cells[1],
            cmap=scale.colours,
            norm=scale.norm,
            rasterized=True,
        )
    label_space(axes, axis_label(data[image.x]), axis_label(data[image.y]), value_label(data[image.variable]))
    return []
