/* The chain's small oscillations: in closed form for equal pendulums, and for a rig from the symmetric matrix
 * S = I^(-1/2) K I^(-1/2). */
#include "base/basics.h"
#include "models/chain.h"
#include "numerics/tridiagonal.h"

const double *equal_chain_modes(int n, Arena *arena)
{
    double *table = TAKE(arena, double, n *n + n);
    for (int mode = 0; table && mode < n; mode++) {
        const double length = sqrt((mode ? 2.0 : 1.0) / n);
        for (int i = 0; i < n; i++) {
            const bool at_node = (2 * i + 1) * mode % (2 * n) == n;
            table[mode * n + i] = at_node ? 0 : length * cos((i + 0.5) * mode * M_PI / n);
        }
        table[n * n + mode] = 4 * square(sin(mode * M_PI / (2 * n)));
    }
    return table;
}

static double equal_frequency(const System *system, const double *p, int mode)
{
    return sqrt(p[GRAVITY] + p[SPRING] * mode_stretch(system, mode));
}

/* A rig's ends have springs of no stiffness. */
static double diagonal_of(Pendulum own) { return own.gravity + own.left_spring + own.right_spring; }

const double *chain_modes(const System *system, const double *p, double *frequency, double *room)
{
    const int n = system->size;
    if (!system_is_rig(system)) {
        for (int mode = 0; mode < n; mode++) frequency[mode] = equal_frequency(system, p, mode);
        return system->mode_shape;
    }
    double beside[MAX_BODIES];
    int neutral = p[GRAVITY] == 0; /* without gravity each piece of the chain turns freely */
    for (int i = 0; i < n; i++) {
        const Pendulum own = pendulum(true, p, i);
        frequency[i] = diagonal_of(own);
        if (i == 0) continue;
        beside[i - 1] = -sqrt(pendulum(true, p, i - 1).right_spring * own.left_spring);
        neutral += p[GRAVITY] == 0 && own.left_spring == 0;
    }
    if (!tridiagonal_eigenproblem(n, frequency, beside, room)) return NULL;
    for (int mode = 0; mode < n; mode++) frequency[mode] = mode < neutral ? 0 : sqrt(MAX(frequency[mode], 0));
    return room;
}

/* With every second angle reversed, the linear model's matrix M has no negative entry.  Its largest eigenvalue
 * is then at most the largest (M x)_i / x_i for any positive x (Collatz), and powers of M improve on x. */
double highest_chain_frequency(const System *system, const double *p)
{
    enum { POWERS = 3 };
    const int n = system->size;
    if (!system_is_rig(system)) return equal_frequency(system, p, n - 1);
    double x[MAX_BODIES + 1];
    double bound = 0;
    for (int i = 0; i <= n; i++) x[i] = 1;
    for (int power = 0; power < POWERS; power++) {
        double left = 0;
        bound = 0;
        for (int i = 0; i < n; i++) {
            const Pendulum own = pendulum(true, p, i);
            const double product =
                diagonal_of(own) * x[i] + own.left_spring * left + own.right_spring * x[i + 1];
            bound = MAX(bound, product / x[i]);
            left = x[i];
            x[i] = MAX(product, 1e-200);
        }
    }
    return sqrt(bound);
}

/* From an eigenvector of S to angles, of unit length and with the first that moves going forwards. */
static void turn_into_angles(const System *system, const double *p, double *shape)
{
    const int n = system->size;
    double first = 0;
    for (int i = 0; i < n; i++) {
        shape[i] /= weight_of(system, p, i);
        if (first == 0) first = shape[i];
    }
    const double length = copysign(sqrt(dot_product(shape, shape, n)), first);
    for (int i = 0; i < n; i++) shape[i] = shape[i] / length + 0.0; /* the sum turns -0 into 0 */
}

Status chain_normal_modes(const System *system, const Point *point, double *frequency, double *shape)
{
    const int n = system->size;
    const double *vectors = chain_modes(system, point->coefficient, frequency, shape);
    if (!vectors) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the eigenproblem failed; `shape` is there */
        for (int i = 0; i < n * n; i++) frequency[i / n] = shape[i] = NAN;
        return STATUS_UNRESOLVED;
    }
    if (!system_is_rig(system))
        copy_numbers(shape, vectors, n * n);
    else
        for (long mode = 0; mode < n; mode++) turn_into_angles(system, point->coefficient, shape + mode * n);
    return STATUS_OK;
}
