/* What the measures that build on `attractor` share with it. */
#pragma once
#include "measures/measure.h"
#include "orbits/settle.h"

enum { MAX_TIME, MAX_TUMBLES, SETTLING_OPTION_COUNT };

#define SPELLED(number) #number
#define PRESET(number)  \
    {                   \
        SPELLED(number) \
    }
#define SETTLING_OPTIONS                                                                             \
    [MAX_TIME] = {"max_time", "1", "the longest that a start is followed", PRESET(DEFAULT_MAX_TIME), \
                  .bound = POSITIVE},                                                                \
    [MAX_TUMBLES] = {"max_tumbles",                                                                  \
                     "1",                                                                            \
                     "the most tumbles that a period may have",                                      \
                     PRESET(DEFAULT_MAX_TUMBLES),                                                    \
                     WHOLE,                                                                          \
                     .least = 1,                                                                     \
                     .most = 4096}

extern const char *const regime_names[];

Settling settling_at(const System *system, const Point *point, Settings options);
Fault needs_damping(const System *system, const Point *point, Settings options);
