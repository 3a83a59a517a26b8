/* Every root of a smooth function on an interval. */
#pragma once
#include <stdbool.h>

typedef struct {
    double (*function)(void *context, double x, double *slope);
    /* Called for each root in rising order; false ends the search. */
    bool (*found)(void *context, double x);
    void *context;
    double greatest_bend; /* a bound on |f''|, which proves that no root is passed over */
    double noise;         /* the rounding error of f; roots that it cannot tell apart count once */
} RootSearch;

/* Returns false if `found` ended the search. */
bool find_all_roots(const RootSearch *search, double from, double to);
