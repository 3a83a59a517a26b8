/* Each test of the multipliers is a product over them.  Only its sign and its smallest factor are kept, so that
 * its size does not depend on the dimension. */
#include "attractors/station.h"
#include <complex.h>
#undef I

static const double ACCURACY = 1e-8;
static const double LARGEST_JUDGED = 1e8;
static const double LARGEST_PAIRED = 1e5; /* its product with a small one would magnify that one's rounding */

Constraint along(const Surveyor *surveyor, const Cycle *at, const Cycle *direction)
{
    const Space *space = &surveyor->closer.probe.space;
    Constraint constraint = {.period = direction->period,
                             .value = direction->value / square(surveyor->closer.variation.span)};
    for (int i = 0; i < space->items; i++)
        constraint.x[i] = direction->x[i] / square(scale_of(space, at->x, i));
    return constraint;
}

double product_with(const Space *space, const Constraint *constraint, const Cycle *change)
{
    return dot_product(constraint->x, change->x, space->items) + constraint->period * change->period +
           constraint->value * change->value;
}

double length_of(const Surveyor *surveyor, const Cycle *at, const Cycle *change)
{
    const Constraint itself = along(surveyor, at, change);
    return sqrt(product_with(&surveyor->closer.probe.space, &itself, change));
}

typedef struct {
    double complex direction;
    double smallest;
} Product;

/* Takes in the factor (z - root) / (1 + |z|), and returns whether that is the smallest so far. */
static bool take_factor(Product *product, double complex z, double root)
{
    const double size = cabs(z - root);
    if (size > 0) product->direction *= (z - root) / size;
    const bool is_smallest = size / (1 + cabs(z)) < product->smallest;
    if (is_smallest) product->smallest = size / (1 + cabs(z));
    return is_smallest;
}

static void test_multipliers(Station *station, const Multipliers *multipliers, int count)
{
    Product product[3] = {{1, 1}, {1, 1}, {1, 1}};
    const double *re = multipliers->real_part;
    const double *im = multipliers->imaginary_part;
    station->has_torus_pair = false;
    for (int i = 0; i < count; i++) {
        const double complex mu = re[i] + im[i] * _Complex_I;
        take_factor(&product[0], mu, 1);
        take_factor(&product[1], mu, -1);
        for (int j = 0; j < i; j++) {
            const double complex other = re[j] + im[j] * _Complex_I;
            const bool is_lost = MAX(cabs(mu), cabs(other)) > LARGEST_PAIRED;
            if (take_factor(&product[2], is_lost ? 0 : mu * other, 1))
                station->has_torus_pair = im[i] != 0 && im[j] == -im[i];
        }
    }
    for (int i = 0; i < 3; i++)
        station->test[TEST_ONE + i] = copysign(product[i].smallest, creal(product[i].direction));
    station->log_largest = multipliers->log_largest;
    station->is_judged = multipliers->log_largest < log(LARGEST_JUDGED);
}

/* At node k: the rates, and how the orbit half a period later differs from this. */
static void find_patterns(Probe *probe, const Cycle *cycle, int k, double *rates, double *unevenness)
{
    const Space *space = &probe->space;
    const int half = cycle->nodes / 2;
    probe_rates(probe, node_of(space, cycle, k), cycle->period * k / cycle->nodes, rates, NULL);
    for (int i = 0; i < space->items; i++)
        unevenness[i] =
            k < half ? node_of(space, cycle, k + half)[i] - node_of(space, cycle, k)[i] - M_PI * cycle->turns[i]
                     : 0;
}

static void test_patterns(Surveyor *surveyor, Station *station)
{
    Probe *probe = &surveyor->closer.probe;
    station->test[TEST_REST] = 0;
    station->test[TEST_PARENT] = 0;
    for (int k = 0; surveyor->pattern->nodes == station->cycle.nodes && k < station->cycle.nodes; k++) {
        double own[2][MAX_ITEMS];
        find_patterns(probe, &station->cycle, k, own[0], own[1]);
        for (int which = 0; which < 2; which++)
            station->test[TEST_REST + which] += dot_product(
                own[which], node_of(&probe->space, &surveyor->pattern[which], k), probe->space.items);
    }
}

bool station_set_pattern(Surveyor *surveyor, Station *station)
{
    Probe *probe = &surveyor->closer.probe;
    Cycle *pattern = surveyor->pattern;
    const int nodes = station->cycle.nodes;
    if (!cycle_resize(probe, &pattern[0], nodes) || !cycle_resize(probe, &pattern[1], nodes) ||
        !closer_adopt(&surveyor->closer, &station->cycle))
        return false;
    for (int k = 0; k < nodes; k++)
        find_patterns(probe, &station->cycle, k, node_of(&probe->space, &pattern[0], k),
                      node_of(&probe->space, &pattern[1], k));
    test_patterns(surveyor, station);
    return true;
}

bool station_test(Surveyor *surveyor, Station *station)
{
    Closer *closer = &surveyor->closer;
    Multipliers multipliers;
    if (!find_multipliers(closer, &station->cycle, &multipliers)) return false;
    if (multipliers.slowest < surveyor->least_speed) multipliers.log_largest = NAN;
    test_multipliers(station, &multipliers, closer->probe.space.items);
    test_patterns(surveyor, station);
    station->steps = closer->steps;
    station->test[TEST_TURNING] = station->tangent.value / closer->variation.span;
    station->test[TEST_TARGET] = station->cycle.value - surveyor->target;
    station->test[TEST_FIRST] = station->cycle.value - surveyor->first_value;
    station->test[TEST_MAX_PERIOD] =
        station->cycle.drive_cycles ? -1 : station->cycle.period - surveyor->max_period;
    return true;
}

bool station_solve(Surveyor *surveyor, Station *station, const Constraint *constraint,
                   double largest_correction)
{
    Closer *closer = &surveyor->closer;
    const Goal goal = {.constraint = constraint,
                       .accuracy = ACCURACY,
                       .largest_correction = largest_correction,
                       .most_iterations = 8};
    Closure closure;
    if (!close_cycle(closer, &station->cycle, &goal, &closure) ||
        !cycle_copy(&closer->probe, &station->tangent, &closer->tangent))
        return false;
    cycle_scale(&closer->probe.space, &station->tangent,
                1 / length_of(surveyor, &station->cycle, &station->tangent));
    station->iterations = closure.iterations;
    return station_test(surveyor, station);
}

bool copy_station(Probe *probe, Station *to, const Station *from)
{
    const Cycle room[] = {to->cycle, to->tangent};
    *to = *from;
    to->cycle = room[0];
    to->tangent = room[1];
    return cycle_copy(probe, &to->cycle, &from->cycle) && cycle_copy(probe, &to->tangent, &from->tangent);
}
