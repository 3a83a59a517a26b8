/* The linear equations of multiple shooting.  The unknowns are the changes of the nodes, of the logarithm of
 * the period, and of the value.  Segment k has the jacobian J, and gives J dx_k - dx_(k+1) + F dt + dx/dvalue
 * dvalue = -gap. The inner nodes are taken out first, which leaves a small system for node 0. */
#include "attractors/closing.h"
#include "lanes/real.h"
#include "numerics/elimination.h"

static const double LARGEST_PRODUCT = 1e4; /* of jacobians, that loses few digits */

typedef struct {
    Closer *closer;
    const Cycle *cycle;
    ptrdiff_t n; /* items */
    bool varies;
    double duration;   /* of a segment; 0 under a drive, which fixes the period */
    LinearSystem last; /* for node 0, the period and the value; one more column gives the tangent */
} Shooting;

static double find_gaps(Closer *closer, const Cycle *cycle)
{
    const Space *space = &closer->probe.space;
    double widest = 0;
    for (int k = 0; k < cycle->nodes; k++) {
        const bool is_last = k + 1 == cycle->nodes;
        const double *next = node_of(space, cycle, is_last ? 0 : k + 1);
        double *gap = closer->ends + (ptrdiff_t)k * space->items;
        for (int i = 0; i < space->items; i++) gap[i] -= next[i] + (is_last ? TWO_PI * cycle->turns[i] : 0);
        widest = fmax(widest, size_of_change(space, next, gap));
    }
    return widest;
}

/* Those of the equation for item i of segment k. */
static inline void write_last_columns(const Shooting *shooting, ptrdiff_t k, ptrdiff_t i, double *columns)
{
    const Closer *closer = shooting->closer;
    const ptrdiff_t at = k * shooting->n + i;
    columns[PERIOD_COLUMN] = shooting->duration > 0 ? closer->rates[at] * shooting->duration : 0;
    columns[VALUE_COLUMN] = shooting->varies ? closer->by_value[at] : 0;
    columns[GAP_COLUMN] = -closer->ends[at];
}

static const double *jacobian_row(const Shooting *shooting, ptrdiff_t k, ptrdiff_t i)
{
    return shooting->closer->jacobians + (k * shooting->n + i) * shooting->n;
}

/* ---- By the product of the jacobians, which is quick. ---- */

/* Returns the largest element of the product, in its columns for node 0.  The last columns of `next` hold the
 * segment's own. */
INLINE double multiply_by_jacobian(ptrdiff_t n, const double *jacobian, const double *restrict product,
                                   double *restrict next)
{
    const ptrdiff_t width = n + LAST_COLUMNS;
    double largest = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        double *row = next + i * width;
        UNROLL(8)
        for (int j = 0; j < width; j++) {
            double sum = j < n ? 0 : row[j];
            EACH(l, n) sum += jacobian[i * n + l] * product[l * width + j];
            row[j] = sum;
        }
        EACH(j, n) largest = MAX(largest, fabs(row[j]));
    }
    return largest;
}

/* False if that product grows too large. */
static bool multiply_through(const Shooting *shooting)
{
    const ptrdiff_t n = shooting->n;
    const ptrdiff_t width = n + LAST_COLUMNS;
    double *product = shooting->closer->work;
    double *next = product + n * width;
    for (int i = 0; i < n; i++) {
        copy_numbers(product + i * width, jacobian_row(shooting, 0, i), (int)n);
        write_last_columns(shooting, 0, i, product + i * width + n);
    }
    for (int k = 1; k < shooting->cycle->nodes; k++) {
        for (int i = 0; i < n; i++) write_last_columns(shooting, k, i, next + i * width + n);
        const double *jacobian = jacobian_row(shooting, k, 0);
        /* Two coordinates are the commonest case, and a known size unrolls. */
        const double largest = n == 4 ? multiply_by_jacobian(4, jacobian, product, next)
                                      : multiply_by_jacobian(n, jacobian, product, next);
        if (largest > LARGEST_PRODUCT) return false;
        double *old = product;
        product = next;
        next = old;
    }
    for (int i = 0; i < n; i++) {
        copy_numbers(row_of(&shooting->last, i), product + i * width, (int)width);
        row_of(&shooting->last, i)[i] -= 1;
    }
    return true;
}

/* `weights` are those of the last columns. */
static void fill_in_forwards(const Shooting *shooting, const double *weights, Cycle *change)
{
    const Space *space = &shooting->closer->probe.space;
    for (int k = 0; k + 1 < change->nodes; k++)
        for (int i = 0; i < shooting->n; i++) {
            double last[LAST_COLUMNS];
            write_last_columns(shooting, k, i, last);
            node_of(space, change, k + 1)[i] =
                dot_product(jacobian_row(shooting, k, i), node_of(space, change, k), space->items) +
                dot_product(last, weights, LAST_COLUMNS);
        }
}

/* ---- By elimination with pivoting, which large multipliers do not spoil.  The work matrix has three blocks of
 * columns: for node 0, this node and the next. ---- */

static void write_segment(const Shooting *shooting, int k, int block, double *rows)
{
    const ptrdiff_t n = shooting->n;
    const int width = width_of(&shooting->closer->probe.space);
    memset(rows, 0, sizeof *rows * (size_t)(n * width));
    for (ptrdiff_t i = 0; i < n; i++) {
        double *row = rows + i * width;
        copy_numbers(row + block * n, jacobian_row(shooting, k, i), (int)n);
        row[(block + 1) * n + i] = -1;
        write_last_columns(shooting, k, i, row + 3 * n);
    }
}

static LinearSystem pivots_of(const Closer *closer, int k)
{
    const int n = closer->probe.space.items;
    const int width = width_of(&closer->probe.space);
    return (LinearSystem){
        .at = closer->pivots + (ptrdiff_t)k * n * width, .rows = n, .width = width, .first = n, .unknowns = n};
}

static bool eliminate_inner_nodes(const Shooting *shooting)
{
    const Closer *closer = shooting->closer;
    const int n = closer->probe.space.items;
    const LinearSystem work = {
        .at = closer->work, .rows = 2 * n, .width = width_of(&closer->probe.space), .first = n, .unknowns = n};
    write_segment(shooting, 0, 0, work.at);
    for (int k = 1; k < shooting->cycle->nodes; k++) {
        write_segment(shooting, k, 1, row_of(&work, n));
        if (!eliminate(&work)) return false;
        copy_numbers(pivots_of(closer, k).at, work.at, n * work.width);
        copy_numbers(work.at, row_of(&work, n), n * work.width);
        for (int i = 0; i < n; i++)
            for (double *at = row_of(&work, i) + n; at < row_of(&work, i) + n + n; at++) {
                *at = at[n];
                at[n] = 0;
            }
    }
    for (int i = 0; i < n; i++) {
        const double *row = row_of(&work, i);
        for (int j = 0; j < n; j++) row_of(&shooting->last, i)[j] = row[j] + row[n + j];
        copy_numbers(row_of(&shooting->last, i) + n, row + (ptrdiff_t)3 * n, LAST_COLUMNS);
    }
    return true;
}

static void fill_in_backwards(const Shooting *shooting, const double *weights, Cycle *change)
{
    const Space *space = &shooting->closer->probe.space;
    const int n = space->items;
    for (int k = change->nodes - 1; k > 0; k--) {
        const LinearSystem pivots = pivots_of(shooting->closer, k);
        double *x = node_of(space, change, k);
        for (int i = 0; i < n; i++) {
            const double *row = row_of(&pivots, i);
            const double *of_next = row + n + n;
            x[i] = -dot_product(of_next + n, weights, LAST_COLUMNS) - dot_product(row, change->x, n) -
                   dot_product(of_next, node_of(space, change, (k + 1) % change->nodes), n);
        }
        substitute_back(&pivots, x);
    }
}

/* ---- The small system. ---- */

/* Without a drive the orbit could slide along itself, so node 0 may move only across the flow. */
static void write_phase_row(const Closer *closer, const Cycle *cycle, double *row)
{
    const Space *space = &closer->probe.space;
    const double *rates = closer->rates + (ptrdiff_t)(cycle->nodes - 1) * space->items;
    row[space->items + PERIOD_COLUMN] = space->drive_period ? 1 : 0;
    for (int i = 0; !space->drive_period && i < space->items; i++)
        row[i] = rates[i] / square(scale_of(space, cycle->x, i));
}

void drop_slide(Closer *closer, const Cycle *cycle, Cycle *change)
{
    const Space *space = &closer->probe.space;
    double phase[MAX_ITEMS + 1];
    double slide = 0;
    write_phase_row(closer, cycle, phase);
    for (int k = 0; !space->drive_period && k < cycle->nodes; k++) {
        const double *rates = closer->rates + (ptrdiff_t)((k ? k : cycle->nodes) - 1) * space->items;
        if (k == 0)
            slide = dot_product(phase, change->x, space->items) / dot_product(phase, rates, space->items);
        for (int i = 0; i < space->items; i++) node_of(space, change, k)[i] -= slide * rates[i];
    }
}

/* `closes_gaps` chooses between the correction and the tangent. */
static void find_change(const Shooting *shooting, bool is_eliminated, bool closes_gaps, Cycle *change)
{
    const int n = (int)shooting->n;
    double first[MAX_ITEMS + LAST_COLUMNS];
    solve_for_column(&shooting->last, n + (closes_gaps ? GAP_COLUMN : LAST_COLUMNS), first);
    first[n + GAP_COLUMN] = closes_gaps ? -1 : 0;
    copy_numbers(change->x, first, n);
    change->period = first[n + PERIOD_COLUMN];
    change->value = first[n + VALUE_COLUMN];
    (is_eliminated ? fill_in_backwards : fill_in_forwards)(shooting, first + n, change);
}

bool find_correction(Closer *closer, const Cycle *cycle, const Constraint *constraint, double *residual)
{
    const Space *space = &closer->probe.space;
    const int n = space->items;
    const Shooting shooting = {.closer = closer,
                               .cycle = cycle,
                               .n = n,
                               .varies = constraint,
                               .duration = space->drive_period ? 0 : cycle->period / cycle->nodes,
                               .last = {.at = closer->work + (ptrdiff_t)2 * n * width_of(space),
                                        .rows = n + 2,
                                        .width = n + LAST_COLUMNS + 1,
                                        .unknowns = n + 2}};
    const LinearSystem *last = &shooting.last;
    *residual = find_gaps(closer, cycle);
    memset(last->at, 0, sizeof *last->at * (size_t)last->rows * (size_t)last->width);
    const bool is_eliminated = !multiply_through(&shooting);
    if (is_eliminated && !eliminate_inner_nodes(&shooting)) return false;
    write_phase_row(closer, cycle, row_of(last, n));
    double *closing = row_of(last, n + 1);
    if (constraint) copy_numbers(closing, constraint->x, n);
    closing[n + PERIOD_COLUMN] = constraint ? constraint->period : 0;
    closing[n + VALUE_COLUMN] = constraint ? constraint->value : 1;
    closing[n + LAST_COLUMNS] = 1;
    if (!eliminate(last)) return false;
    find_change(&shooting, is_eliminated, true, &closer->correction);
    if (constraint) find_change(&shooting, is_eliminated, false, &closer->tangent);
    return true;
}
