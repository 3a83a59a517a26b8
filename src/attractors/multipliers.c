/* The monodromy matrix is the product of the segments' jacobians. */
#include "attractors/multipliers.h"
#include "numerics/eigen.h"
#include "numerics/elimination.h"

static const double STRONGEST_CONTRACTION = 1e4; /* times the tolerance, that one segment can resolve */

static const double *jacobian_of(const Closer *closer, int k)
{
    const ptrdiff_t n = closer->probe.space.items;
    return closer->jacobians + k * n * n;
}

static void multiply(int n, const double *a, const double *b, int columns, double *product)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < columns; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * columns + j];
            product[i * columns + j] = sum;
        }
}

/* Takes the direction of the flow out of each column. */
static void project(int n, const double *flow, double *matrix)
{
    const double weight = 1 / dot_product(flow, flow, n);
    for (int j = 0; j < n; j++) {
        double along = 0;
        for (int i = 0; i < n; i++) along += flow[i] * matrix[i * n + j];
        for (int i = 0; i < n; i++) matrix[i * n + j] -= along * weight * flow[i];
    }
}

/* Leaves it in the closer's work matrix, with 1 as its largest element, and returns the logarithm of the factor
 * taken off.  Projecting at every node keeps a tiny multiplier from drowning in the trivial one. */
static double find_monodromy(Closer *closer, const Cycle *cycle, bool projects, double *least_factor)
{
    const Space *space = &closer->probe.space;
    const int n = space->items;
    double *matrix = closer->work;
    double *next = matrix + (ptrdiff_t)n * n;
    double growth = 0;
    *least_factor = 1;
    for (int i = 0; i < n * n; i++) matrix[i] = i % (n + 1) == 0;
    const double *flows = closer->pivots; /* at the nodes, which the last correction has moved */
    if (projects) probe_rates_at(&closer->probe, cycle->nodes, cycle->x, closer->pivots);
    if (projects) project(n, flows, matrix);
    for (int k = 0; k < cycle->nodes; k++) {
        multiply(n, jacobian_of(closer, k), matrix, n, next);
        if (projects) project(n, flows + (ptrdiff_t)((k + 1) % cycle->nodes) * n, next);
        double largest = 1e-300;
        for (int i = 0; i < n * n; i++) largest = MAX(largest, fabs(next[i]));
        for (int i = 0; i < n * n; i++) matrix[i] = next[i] * (1 / largest);
        growth += log(largest);
        *least_factor = MIN(*least_factor, largest);
    }
    return growth;
}

bool find_multipliers(Closer *closer, const Cycle *cycle, Multipliers *multipliers)
{
    const Space *space = &closer->probe.space;
    const int n = space->items;
    const bool is_driven = space->drive_period;
    if (n == 1 && !is_driven) {
        *multipliers = (Multipliers){.log_largest = -INFINITY, .slowest = INFINITY};
        return true;
    }
    double least_factor = 0;
    const double growth = find_monodromy(closer, cycle, !is_driven, &least_factor);
    if (!isfinite(growth + dot_product(closer->work, closer->work, n * n)) ||
        !eigenvalues(n, closer->work, multipliers->real_part, multipliers->imaginary_part))
        return false;
    const double factor = exp(MIN(growth, 300)); /* so that products of two stay finite */
    double largest = 0;
    for (int i = 0; i < n; i++) {
        largest = MAX(largest, hypot(multipliers->real_part[i], multipliers->imaginary_part[i]));
        multipliers->real_part[i] *= factor;
        multipliers->imaginary_part[i] *= factor;
    }
    multipliers->log_largest = growth + log(MAX(largest, 1e-300));
    multipliers->slowest = INFINITY;
    for (int k = 0; !is_driven && k < cycle->nodes; k++) {
        const double speed = size_of_change(space, node_of(space, cycle, k), closer->pivots + (ptrdiff_t)k * n);
        multipliers->slowest = MIN(multipliers->slowest, speed);
    }
    multipliers->is_resolved = is_driven || least_factor > STRONGEST_CONTRACTION * closer->probe.tolerance;
    return true;
}

/* The eigenvector of -1, by one step of inverse iteration, is carried round the orbit twice. */
bool find_doubling_direction(Closer *closer, const Cycle *cycle, Cycle *change)
{
    const Space *space = &closer->probe.space;
    const int n = space->items;
    double least_factor = 0;
    const double factor = exp(find_monodromy(closer, cycle, false, &least_factor));
    const LinearSystem shifted = {
        .at = closer->work + (ptrdiff_t)n * n, .rows = n, .width = n + 1, .unknowns = n};
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) row_of(&shifted, i)[j] = factor * closer->work[i * n + j] + (i == j);
        row_of(&shifted, i)[n] = skew_direction(i);
    }
    if (!eliminate(&shifted) || !cycle_resize(&closer->probe, change, 2 * cycle->nodes)) return false;
    solve_for_column(&shifted, n, change->x);
    for (int k = 1; k < cycle->nodes; k++)
        multiply(n, jacobian_of(closer, k - 1), node_of(space, change, k - 1), 1, node_of(space, change, k));
    for (int i = 0; i < cycle->nodes * n; i++) node_of(space, change, cycle->nodes)[i] = -change->x[i];
    change->period = 0;
    change->value = 0;
    return true;
}
