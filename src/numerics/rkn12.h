/* The Runge-Kutta-Nystrom pair of orders 12 and 10, for q'' = f(q, t): Dormand, El-Mikkawy and Prince, IMA J.
 * Numer. Anal. 7 (1987) 423. */
#pragma once
#include "numerics/hermite.h"

/* Stage 1 serves only stages 2 and 3.  Stages 1 to 5 have no weight in the step. */
enum { RKN12_STAGES = 17, RKN12_SECOND_TERM = 6 };
static inline int rkn12_second_term(int stage) { return stage < 4 ? 1 : 2; }

static const double RKN12_NODES[RKN12_STAGES] = {
    0, 0.02, 0.04, 0.1, 2. / 15, 0.16, 0.05, 0.2, 0.25, 1. / 3, 0.5, 5. / 9, 0.75, 6. / 7, 0.94521622227201434,
    1, 1};

/* With the stages' forces F, over the part z of a step:
 *     change of q = z h v + h^2 sum position[j] F[j],    change of v = h sum velocity[j] F[j]. */
typedef struct {
    double position[RKN12_STAGES], velocity[RKN12_STAGES];
} Rkn12Row;

typedef struct Rkn12 {
    double stage[RKN12_STAGES][RKN12_STAGES]; /* the weights for its position */
    Rkn12Row step, error;                     /* the second is the step less the one of tenth order */
} Rkn12;

extern const Rkn12 rkn12_tableau;

/* Dense output goes through Chebyshev's points, of which the first and the last are the ends of the step. */
static const double RKN12_DENSE_NODES[MAX_DEGREE + 1] = {0, 0.0495, 0.1883, 0.3887, 0.6113, 0.8117, 0.9505, 1};
/* It integrates the polynomial through the forces at the stages that have a weight. */
Rkn12Row rkn12_dense_row(double z);
