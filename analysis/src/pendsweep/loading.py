"""From what the user names to a slice of a map."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import xarray as xr

from pendsweep.difference import difference
from pendsweep.files import Source, opened
from pendsweep.slices import At, Slice, is_range


@contextmanager
def sliced(data: xr.Dataset, at: At | None, minus: Source | None) -> Iterator[Slice]:
    if minus is None:
        yield Slice.of(data, at)
        return
    with opened(minus) as other:
        yield Slice.of(*difference(data, other, at))


def load(
    source: Source, variables: Sequence[str] | str = (), *, at: At | None = None, minus: Source | None = None
) -> xr.Dataset:
    """A map, or a slice of one, in memory. Points that are not yet computed hold NaN.

    With `minus` it is the difference from that map, on the points that the two share.
    """
    with opened(source) as data, sliced(data, at, minus) as view:
        names = [variables] if isinstance(variables, str) else list(variables) or view.variables
        view.check_variables(names)
        # An axis of one value stays a dimension, as in the file, unless `at` names it.
        named = [name for name, wanted in (at or {}).items() if not is_range(wanted)]
        part = replace(view, fixed={name: index for name, index in view.fixed.items() if name in named})
        held = {
            column: part.data[column][index].variable.compute()
            for name, index in part.fixed.items()
            for column in (name, *part.columns(name))
        }
        return xr.Dataset({name: part.read(name) for name in [*names, "status"]}, held, part.data.attrs)
