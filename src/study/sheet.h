/* A CSV file of numbers under a row of names, as spreadsheets and scripts save it. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "study/grid.h"

#define MAX_SHEET_NUMBERS 2e7

typedef struct Sheet {
    int columns;
    int64_t rows;
    const char *names[MAX_COLUMNS];
    const char *units[MAX_COLUMNS]; /* from a heading such as "m3 [kg]"; else NULL */
    double *values[MAX_COLUMNS];
    int header_line;
    int line_of_unnamed; /* of a fraction in a first column without a name, which is then no mere index; or 0 */
} Sheet;

typedef struct {
    const char *path;
    const char *const *wanted; /* the columns to read, ending with NULL; or NULL for all */
    /* Whether the study has a use for a name, which tells the header from a title or a faulty first row. */
    bool (*is_known)(const void *context, const char *name);
    const void *context;
} SheetRequest;

/* Errors name the file and the line. */
bool sheet_read(Sheet *sheet, const SheetRequest *request, Arena *arena, Error *error);
