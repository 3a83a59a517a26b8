/* The rows of a CSV file, split into cells by libcsv. */
#pragma once
#include "base/error.h"

enum { MAX_CELLS = 1024, LONGEST_CELL = 127 };

typedef struct {
    int line;                                /* on which it ends */
    int count;                               /* without the empty cells at its end */
    int width;                               /* with them */
    char cells[MAX_CELLS][LONGEST_CELL + 1]; /* a longer one ends in "..." */
} CsvRow;

/* Calls `visit` with each row that is not empty, until it is false.  False, with the error set, if the file
 * cannot be read. */
bool csv_each_row(const char *path, char separator, bool (*visit)(void *context, const CsvRow *row),
                  void *context, Error *error);
