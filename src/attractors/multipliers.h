/* The Floquet multipliers of the orbit that a closer has last linearised. */
#pragma once
#include "attractors/closing.h"

/* Without a drive, the trivial multiplier is replaced by 0. */
typedef struct {
    double real_part[MAX_ITEMS], imaginary_part[MAX_ITEMS];
    double log_largest; /* of the moduli; -INFINITY in one dimension without a drive, which has no other */
    bool is_resolved;   /* else one segment contracts so much that the largest is only known to be tiny */
    double slowest;     /* without a drive: the least speed in state space at a node */
} Multipliers;

bool find_multipliers(Closer *closer, const Cycle *cycle, Multipliers *multipliers);
/* At a period doubling: the change of the doubled orbit that leads on to the new branch. */
bool find_doubling_direction(Closer *closer, const Cycle *cycle, Cycle *change);
