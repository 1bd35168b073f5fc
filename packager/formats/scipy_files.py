"""NetCDF-3 and IDL's save files."""

import io
import warnings

import numpy as np
import scipy.io

from packager.formats.arrays import in_memory, read_array
from packager.formats.neighbours import file_of
from packager.formats.source import Output, Source, as_file
from packager.formats.tags import named_field


def read_netcdf(source: Source) -> Output:
    path = file_of(source.stream)
    with warnings.catch_warnings(action="ignore"):
        file = scipy.io.netcdf_file(path or io.BytesIO(source.exactly(0, source.size)))
        variables, attributes = dict(file.variables), dict(file._attributes)
        file.close()  # one on disk is mapped into memory, and the arrays keep that map
    for key, value in attributes.items():
        yield from named_field(source, key, value, "attribute") if isinstance(value, bytes) else ()
    for name, variable in variables.items():
        values = variable.data
        if values.dtype.kind == "S" and values.ndim and values.size:  # its last axis spells each string
            values = np.ascontiguousarray(values).view(f"S{values.shape[-1]}")[..., 0]
        yield from read_array(source, in_memory(name, values))


def read_idl(source: Source) -> Output:
    source.exactly(0, source.size)  # it is loaded whole
    with as_file(source) as path, warnings.catch_warnings(action="ignore"):
        variables = scipy.io.readsav(str(path), python_dict=True)
    for name, value in variables.items():
        yield from read_array(source, in_memory(name, np.asarray(value)))
