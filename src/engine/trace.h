/* One trajectory as a table. */
#pragma once
#include "study/study.h"

typedef struct {
    char name[64], long_name[128];
    const char *units;
} Column;

/* `begin` comes only once the request is known to be good. */
typedef struct {
    bool (*begin)(void *context, const Column *columns, int count, Error *error);
    bool (*row)(void *context, const double *values, Error *error);
    void *context;
} TableSink;

typedef struct {
    double coordinates[MAX_AXES]; /* in the axes' own units; the last is NaN for the threshold that is found */
    int direction;                /* with `carry` */
    double every;
    const char *compare; /* another force law in place of the linear model, or NULL */
    int event;           /* or -1 */
    bool of_attractor;
    int entry;        /* of `coexistence`, or -1 */
    bool keeps_start; /* even if a measure finds one of its own */
} TraceRequest;

/* The point that a request means, with the start and duration of the motion to show; NULL with the error set.
 */
Point *place_traced_point(const Study *study, const TraceRequest *request, Arena *arena,
                          const Listener *warnings, Error *error);

bool trace(const Study *study, const TraceRequest *request, const TableSink *sink, const Listener *warnings,
           Error *error);
