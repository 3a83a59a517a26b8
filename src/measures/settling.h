/* What the measures of attractors and orbits share, whatever the model. */
#pragma once
#include "attractors/regime.h"
#include "measures/measure.h"

enum { MAX_TIME, MAX_TUMBLES, SETTLING_OPTION_COUNT };

/* clang-format off */
#define SPELLED(number) #number
#define PRESET(number) {SPELLED(number)}
#define SETTLING_OPTIONS                                                                                       \
    [MAX_TIME] = {"max_time", TIME_UNITS, "the longest that a start is followed", PRESET(DEFAULT_MAX_TIME),    \
                  .bound = POSITIVE},                                                                          \
    [MAX_TUMBLES] = {"max_tumbles", "1", "the most turns, or drive periods, that a period may have",           \
                     PRESET(DEFAULT_MAX_TUMBLES), WHOLE, .least = 1, .most = 4096}

/* clang-format on */
