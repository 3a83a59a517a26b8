/* What a model may be able to do.  A measure lists what it needs, and so never asks which model it has. */
#pragma once
#include "base/text.h"

/* The comments name what the Model or its ModelKernels must then supply. */
typedef enum {
    HAS_LINEAR_MODEL = 1 << 0, /* linear_start, linear_advance */
    HAS_NORMAL_MODES = 1 << 1, /* normal_modes */
    HAS_BODY_SHARES = 1 << 2,  /* share_setup, and shares for a source and a target */
    HAS_MODE_SHARES = 1 << 3,  /* share_setup, and shares for a target alone */
    HAS_SWING_ANGLES =
        1 << 4,             /* swings_nonlinearly; each of `angles`, or else a body's one coordinate, is one */
    IS_REVERSIBLE = 1 << 5, /* undamped, its forces come from a potential and act on constant inertias */
    HAS_ELASTIC_RODS = 1 << 6,      /* the coordinates and coefficients of models/elastic.h */
    HAS_PAIR_THEORY = 1 << 7,       /* those of models/pair.h, for which orbits/ has closed forms */
    HAS_ENERGY = 1 << 8,            /* energy */
    HAS_NAMED_COORDINATES = 1 << 9, /* it has no bodies, and options name its coordinates */
    HAS_PART_SHARES = 1 << 10,      /* parts, share_setup, and shares for a source and a target among those */
    HAS_JACOBIAN = 1 << 11,         /* linear_matrix, linearised */
    HAS_PLAIN_STATE = 1 << 12,      /* its state is what users see, and attractors/ may work on it */
    HAS_SPRING_LAWS = 1 << 13,      /* laws, which share their coefficients */
} Capability;

typedef unsigned Capabilities;

/* In words, joined by "and". */
Phrase name_capabilities(Capabilities set);

/* The kernels that a study will call, beyond the force.  A model that is compiled for each study makes only
 * these. */
typedef enum {
    NEEDS_SAMPLES = 1 << 0,
    NEEDS_TANGENTS = 1 << 1,
    NEEDS_LINEAR = 1 << 2,
    NEEDS_SHARES = 1 << 3,
    NEEDS_SPLITTING = 1 << 4,
    NEEDS_RK4 = 1 << 5,
    NEEDS_LOCAL_CONTROL = 1 << 6,
    NEEDS_DOP853 = 1 << 7, /* in equal steps */
    NEEDS_RKN12 = 1 << 8,
} KernelNeed;
