/* A periodic orbit of any system, as its places at equal times.  The same type holds a change of one. */
#pragma once
#include "attractors/probe.h"

enum { MAX_CYCLE_NODES = 1 << 13 };

typedef struct {
    int nodes, capacity;
    double *x;               /* [node][item]; under a drive, node 0 is at time 0 */
    double period;           /* in a change, that of its logarithm */
    double value;            /* of the parameter that a branch varies */
    int drive_cycles;        /* in a period; 0 without a drive */
    double turns[MAX_ITEMS]; /* that each item gains in a period */
} Cycle;

static inline double *node_of(const Space *space, const Cycle *cycle, int k)
{
    return cycle->x + (ptrdiff_t)k * space->items;
}

static inline Segments segments_of(const Cycle *cycle)
{
    return (Segments){.count = cycle->nodes, .length = cycle->period / cycle->nodes, .from = cycle->x};
}

/* All of these are false if memory runs out or a stretch of motion fails. */
bool cycle_resize(Probe *probe, Cycle *cycle, int nodes);
bool cycle_copy(Probe *probe, Cycle *to, const Cycle *from);
/* An even number, for a period that takes so many steps. */
int nodes_for_steps(const Space *space, double steps);
/* Lays the nodes along the motion from x, for the cycle's period. */
bool cycle_lay_out(Probe *probe, Cycle *cycle, const double *x, int nodes);
bool cycle_place_at(Probe *probe, const Cycle *cycle, double time, double *x);
bool cycle_remesh(Probe *probe, Cycle *to, const Cycle *from, int nodes);
/* Cuts an orbit that repeats itself down to one repeat, and says whether it did.  `most_repeats` counts only
 * for one that neither runs nor is driven. */
bool cycle_reduce(Probe *probe, Cycle *cycle, int most_repeats);
/* The orbit run twice. */
bool cycle_doubled(Probe *probe, Cycle *to, const Cycle *from);

void cycle_move(const Space *space, Cycle *cycle, double factor, const Cycle *change);
void cycle_scale(const Space *space, Cycle *change, double factor);
/* The change that takes `from` to `to`. */
bool cycle_difference(Probe *probe, Cycle *change, const Cycle *from, const Cycle *to);
