"""Small maps with known contents, laid out as the program writes them."""

import numpy as np
import xarray as xr

FILL = 9.969209968386869e36
STATUS_WORDS = "pending ok invalid diverged truncated unconverged unresolved no_orbit stalled"
PENDING, OK, DIVERGED = 0, 1, 3


def in_words(meanings):
    return {"flag_values": np.arange(len(meanings.split()), dtype="i1"), "flag_meanings": meanings}


def made_up_map(axes, measure="{}", **variables):
    shape = [len(values) for values in axes.values()]
    status = (list(axes), np.full(shape, OK, "i1"), in_words(STATUS_WORDS))
    attributes = {"title": "Made up", "pendsweep_format": 1, "study": f"measure: {measure}"}
    data = xr.Dataset({"status": status, **variables}, axes, attributes)
    return data.assign_coords({name: np.arange(size) for name, size in data.sizes.items() if name not in axes})


def validity_map(tol_rel="0.1"):
    """err_rel is (amplitude / 100)^2, so the 10 % boundary is the line amplitude = 31.62."""
    k, amplitude = np.linspace(1, 4, 10), np.linspace(1, 60, 60)
    error = np.tile((amplitude / 100) ** 2, (k.size, 1))
    data = made_up_map(
        {"k": k, "amplitude": amplitude},
        f"{{linear_error: {{tol_rel: '{tol_rel}'}}}}",
        err_rel=(("k", "amplitude"), error, {"long_name": "relative error", "units": "1"}),
        t_valid_rel=(("k", "amplitude"), np.where(error > 0.1, 1 / error, np.nan), {"units": "s"}),
    )
    data.k.attrs.update(long_name="spring constant", units="N m-1")
    data.amplitude.attrs.update(units="degree")
    return data


def unfinished_map():
    """As in a work file, pending values are 0 and not fill. The last five rows are pending."""
    data = validity_map()
    for name in data.data_vars:
        data[name][5:] = 0
    return data


def saved(data, path, file_format="NETCDF4"):
    fills = {name: {"_FillValue": FILL} for name, values in data.data_vars.items() if values.dtype.kind == "f"}
    data.to_netcdf(path, format=file_format, engine="netcdf4", encoding=fills)
    return path


def texts_in(legend):
    return [text.get_text() for text in legend.get_texts()]
