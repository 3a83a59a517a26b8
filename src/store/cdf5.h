/* Where the variables of a CDF-5 file lie.  libnetcdf does not tell, and only one thread may call it. */
#pragma once
#include "study/grid.h"
#include "study/layout.h"

enum { MAX_FILE_VARIABLES = 1 + MAX_DIMENSIONS + 1 + MAX_AXES + MAX_COLUMNS + MAX_OUTPUTS };

typedef struct {
    int64_t header_size;
    int variable_count;
    int64_t begin[MAX_FILE_VARIABLES], size[MAX_FILE_VARIABLES]; /* in bytes, by netCDF's variable number */
} Cdf5;

/* False unless the header is well formed, with its variables one after another behind it. */
bool cdf5_read_header(int descriptor, Cdf5 *file);
