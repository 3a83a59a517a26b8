/* The multipliers of an orbit, from the Jacobians of its segments. */
#include "orbits/floquet.h"
#include "base/basics.h"

static const double SLOWEST_FLOW = 1e-11; /* whose direction still shows through rounding, with no spring */

/* With the flow f written as two complex numbers (z1, z2), the plane of (-conj z2, conj z1) is orthogonal to f
 * and to the gradient of the energy.  The flow maps it onto the next such plane, apart from a part along f. */
static double transverse_plane(Pair pair, const double *state, State plane[2])
{
    State f;
    pair_rates(pair, state, f);
    const double length = sqrt(square(f[0]) + square(f[1]) + square(f[2]) + square(f[3]));
    const State axes[2] = {{-f[1], f[0], f[3], -f[2]}, {-f[3], f[2], -f[1], f[0]}};
    for (int i = 0; i < 4; i++) {
        plane[0][i] = axes[0][i] / length;
        plane[1][i] = axes[1][i] / length;
    }
    return length;
}

Floquet floquet_of(const Shooter *shooter, const Orbit *orbit)
{
    State from[2];
    State to[2];
    double product[2][2] = {{1, 0}, {0, 1}};
    double determinant = 1;
    double slowest = transverse_plane(orbit->pair, orbit->node[0], from);
    for (int j = 0; j < orbit->nodes; j++) {
        const double speed = transverse_plane(orbit->pair, orbit->node[(j + 1) % orbit->nodes], to);
        double block[2][2] = {{0}};
        for (int a = 0; a < 2; a++)
            for (int r = 0; r < 4; r++) {
                double image = 0;
                for (int c = 0; c < 4; c++) image += shooter->segments[j].jacobian[r][c] * from[a][c];
                block[0][a] += to[0][r] * image;
                block[1][a] += to[1][r] * image;
            }
        for (int a = 0; a < 2; a++) {
            const double upper = product[0][a];
            const double lower = product[1][a];
            for (int b = 0; b < 2; b++) product[b][a] = block[b][0] * upper + block[b][1] * lower;
        }
        determinant *= block[0][0] * block[1][1] - block[0][1] * block[1][0];
        slowest = MIN(slowest, speed);
        memcpy(from, to, sizeof from);
    }
    const double sum = product[0][0] + product[1][1];
    return (Floquet){.contraction = exp(-orbit->pair.damping * orbit->period),
                     .sum =
                         slowest > SLOWEST_FLOW * pow(1 + 2 * orbit->pair.k, 1.5) && isfinite(sum) ? sum : NAN,
                     .product = determinant};
}

double floquet_largest(Floquet floquet)
{
    const double half = fabs(floquet.sum) / 2;
    const double complex_pair = sqrt(floquet.contraction);
    return half <= complex_pair ? complex_pair : half * (1 + sqrt(1 - square(complex_pair / half)));
}
