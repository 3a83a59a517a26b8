/* The command line of every timed peer: PEER SETTING REPEATS. The setting is a step count or a tolerance.
 * Standard output gets raw doubles: the best processor time for a point in seconds, then every Result. */
#ifndef TIMING_H
#define TIMING_H
#include "workload.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef void Sweep(double setting, Result *results);

static inline double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline int time_sweep(int argc, char **argv, Sweep *sweep)
{
    static Result results[POINTS];
    if (argc != 3) {
        fprintf(stderr, "usage: %s SETTING REPEATS\n", argv[0]);
        return 2;
    }
    double best = INFINITY;
    for (long repeats = strtol(argv[2], NULL, 10); repeats > 0; repeats--) {
        double started = cpu_seconds();
        sweep(strtod(argv[1], NULL), results);
        best = fmin(best, (cpu_seconds() - started) / POINTS);
    }
    return fwrite(&best, sizeof best, 1, stdout) != 1 || fwrite(results, sizeof results, 1, stdout) != 1;
}
#endif
