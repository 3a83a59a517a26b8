/* Watches each body's distance from its linear twin, between samples too.  The preview watches the twin's
 * distance from the origin in the same way, since t_valid_rel needs err_scale in advance.
 *
 * A twin under another spring law is the second half of the system.  It cannot be previewed, so the main pass
 * watches its distance from the origin, and the replay the error. */
#include "measures/linear_error.h"
#include "numerics/crossing.h"
#include "numerics/hermite.h"
#include <assert.h>

enum { LEVELS = 2, MAX_COMPONENTS = 2 };

/* A body at one sample.  `slope` is half the rate of the squared distance. */
typedef struct {
    real component[MAX_COMPONENTS][SAMPLE_PARTS], slope;
} Knot;

/* Distances are squared throughout. */
typedef struct {
    real peak, scale, integral, total[3];
    real level[LEVELS], crossed[LEVELS]; /* a level becomes infinite once crossed */
    mask may_grow;
    Knot *knots;
} Track;

typedef struct {
    Track track[BLOCK_VECTORS];
    const Slots *slots;
    int bodies, components; /* a typed model's coordinates count as bodies */
    int about;
    bool has_two_laws;
    uint32_t left_out; /* a bit for each of those that is not compared */
    Rows bound;
} Watcher;

static Watcher *create_watcher(const System *system, const Slots *slots, bool has_two_laws, Arena *arena)
{
    Watcher *watcher = TAKE(arena, Watcher, 1);
    const int bodies = model_has(system->model, HAS_NAMED_COORDINATES) ? system->size : system->bodies;
    assert(system->size <= MAX_COMPONENTS * bodies);
    if (!watcher) return NULL;
    *watcher = (Watcher){.slots = slots,
                         .bodies = bodies,
                         .about = system->about,
                         .has_two_laws = has_two_laws,
                         .components = has_two_laws ? 1 : system->size / bodies,
                         .bound = rows_take(arena, system->isa, 1)};
    for (int vector = 0; vector < BLOCK_VECTORS; vector++)
        watcher->track[vector].knots = TAKE(arena, Knot, bodies);
    return watcher;
}

static void *create(const System *system, const Slots *slots, Arena *arena)
{
    return create_watcher(system, slots, false, arena);
}

static void *create_for_laws(const System *system, const Slots *slots, Arena *arena)
{
    return create_watcher(system, slots, true, arena);
}

/* Whether this pass is for err_scale. */
static bool is_preview(const Watcher *watcher, const Block *block)
{
    return block->pass == (watcher->has_two_laws ? PASS_MAIN : PASS_PREVIEW);
}

/* Finds the top of the interval in the lanes that turn, and any level first passed on the way to it. */
INLINE void examine(Track *track, int components, const Knot *a, const Knot *b, mask turns, real top,
                    const real *level, real time, real dt)
{
    Polynomial path[MAX_COMPONENTS];
    EACH(c, components) path[c] = septic(a->component[c], b->component[c], dt);
    real where = splat(1);
    if (any(turns)) {
        const real z = length_turning_point(path, components, a->slope, b->slope);
        const real height = length_squared_at(path, components, z);
        const mask higher = turns & (height > top);
        top = pick(higher, height, top);
        where = pick(higher, z, where);
        track->peak = larger(top, track->peak);
    }
    EACH(l, LEVELS)
        for (unsigned passing = lanes_in(top > level[l]); passing; passing &= passing - 1) {
            const int lane = __builtin_ctz(passing);
            const double z = length_crossing((const double *)path + lane, LANES, components,
                                             sqrt(level[l][lane]), where[lane]);
            const double when = time[lane] + z * dt[lane];
            if (when < track->crossed[l][lane]) track->crossed[l][lane] = when;
            track->level[l][lane] = INFINITY;
        }
}

INLINE void watch_vector(Watcher *watcher, int components, bool preview, bool first, const Block *block,
                         int vector)
{
    Track *track = &watcher->track[vector];
    const int size = block->system->size;
    const real *sample = vector_in(block->sample, vector);
    const real *linear =
        watcher->has_two_laws ? sample + watcher->bodies : vector_in(block->linear.sample, vector);
    const real time = *vector_in(block->time, vector);
    const real dt = *vector_in(block->interval, vector);
    const real level[LEVELS] = {track->level[0], track->level[1]};
    const real lowest = smaller(level[0], level[1]);
    real total[3] = {0};
    for (int body = 0; body < watcher->bodies; body++) {
        if (watcher->left_out && watcher->left_out >> body & 1) continue;
        Knot now;
        Knot *before = &track->knots[body];
        real squared = splat(0);
        real bend = splat(0);
        now.slope = splat(0);
        EACH(c, components) {
            real *d = now.component[c];
            EACH(part, SAMPLE_PARTS) {
                const int item = part * size + body * components + c;
                d[part] = preview ? linear[item] : sample[item] - linear[item];
            }
            if (preview && watcher->about) d[0] -= vector_in(block->coefficient, vector)[watcher->about + body];
            squared += d[0] * d[0];
            now.slope += d[0] * d[1];
            bend += d[1] * d[1] + d[0] * d[2];
        }
        total[0] += squared;
        total[1] += now.slope;
        total[2] += bend;
        track->peak = larger(squared, track->peak);
        if (!first) {
            /* A generous bound on how far a crest can stand above the end of its interval. */
            const real rise = dt * (2 * (before->slope - now.slope) + dt * magnitude(bend));
            const mask turns =
                (before->slope >= 0) & (now.slope < 0) & (squared + rise > smaller(lowest, track->peak));
            if (any(turns | (squared > lowest)))
                examine(track, components, before, &now, turns, squared, level, time, dt);
        }
        EACH(c, components)
            EACH(part, SAMPLE_PARTS) before->component[c][part] = now.component[c][part];
        before->slope = now.slope;
    }
    total[1] *= 2;
    total[2] *= 2;
    if (!first) track->integral += hermite_integral(track->total, total, dt);
    EACH(i, 3) track->total[i] = total[i];
}

static void start_watching(Watcher *watcher, const Block *block, int vector)
{
    Track *track = &watcher->track[vector];
    track->peak = track->integral = splat(0);
    EACH(l, LEVELS) track->level[l] = track->crossed[l] = splat(INFINITY);
    if (watcher->components == 1)
        watch_vector(watcher, 1, is_preview(watcher, block), true, block, vector);
    else
        watch_vector(watcher, 2, is_preview(watcher, block), true, block, vector);
}

/* A start at the largest displacement, the usual case, needs no preview. */
static bool begin_preview(Watcher *watcher, const Block *block)
{
    const ModelKernels *kernels = kernels_of(block->system);
    const bool may_choose =
        model_has(block->system->model, HAS_NAMED_COORDINATES) && watcher->slots->option[COMPARED];
    const double compared = may_choose ? setting(options_of(watcher->slots, block->point[0]), COMPARED) : NAN;
    watcher->left_out = isnan(compared) ? 0 : first_lanes(watcher->bodies) & ~(uint32_t)compared;
    if (kernels->linear_bound) kernels->linear_bound(&block->linear, watcher->bound);
    bool wanted = false;
    for (int vector = 0; vector < block->vectors; vector++) {
        Track *track = &watcher->track[vector];
        start_watching(watcher, block, vector);
        const real bound = kernels->linear_bound ? *vector_in(watcher->bound, vector) : splat(INFINITY);
        track->scale = track->peak;
        track->may_grow = bound * bound > track->peak * (1 + 1e-12);
        for (int lane = 0; lane < LANES && vector * LANES + lane < block->lanes; lane++)
            wanted |= track->may_grow[lane] != 0;
    }
    return wanted;
}

static bool begin(void *state, const Block *block)
{
    Watcher *watcher = state;
    if (is_preview(watcher, block)) return begin_preview(watcher, block) || watcher->has_two_laws;
    if (block->pass != (watcher->has_two_laws ? PASS_REPLAY : PASS_MAIN)) return false;
    for (int vector = 0; vector < block->vectors; vector++) {
        Track *track = &watcher->track[vector];
        track->scale = pick(track->may_grow, track->peak, track->scale);
        start_watching(watcher, block, vector);
    }
    for (int lane = 0; lane < block->lanes; lane++) {
        Track *track = &watcher->track[lane / LANES];
        const Settings options = options_of(watcher->slots, block->point[lane]);
        const double absolute = setting(options, TOL_ABS);
        const double relative = setting(options, TOL_REL);
        const double scale = track->scale[lane % LANES];
        track->level[TOL_ABS][lane % LANES] = absolute * absolute;
        track->level[TOL_REL][lane % LANES] = scale > 0 ? relative * relative * scale : INFINITY;
    }
    return true;
}

static bool consume(void *state, const Block *block)
{
    Watcher *watcher = state;
    const bool preview = is_preview(watcher, block);
    for (int vector = 0; vector < block->vectors; vector++) {
        if (watcher->components == 2)
            watch_vector(watcher, 2, preview, false, block, vector);
        else if (preview)
            watch_vector(watcher, 1, true, false, block, vector);
        else
            watch_vector(watcher, 1, false, false, block, vector);
    }
    return true;
}

static void report(const void *state, int lane, Point *point, double trusted_until)
{
    const Watcher *watcher = state;
    const Track *track = &watcher->track[lane / LANES];
    const Slots *slots = watcher->slots;
    const int at = lane % LANES;
    const double scale = sqrt(track->scale[at]);
    const double largest = sqrt(track->peak[at]);
    const double integral = track->integral[at];
    const int compared = watcher->bodies - __builtin_popcount(watcher->left_out);
    if (watcher->has_two_laws && isfinite(trusted_until)) { /* err_scale needs the whole of the twin's motion */
        if (track->crossed[TOL_ABS][at] < trusted_until)
            *result_of(slots, point, T_VALID_ABS) = track->crossed[TOL_ABS][at];
        return;
    }
    if (!isfinite(scale) ||
        (isinf(trusted_until) && !isfinite(largest + integral))) { /* the linear model has overflowed */
        point_flag(point, STATUS_UNRESOLVED);
        return;
    }
    *result_of(slots, point, ERR_SCALE) = scale;
    EACH(l, LEVELS)
        if (track->crossed[l][at] < trusted_until)
            *result_of(slots, point, T_VALID_ABS + l) = track->crossed[l][at];
    if (isfinite(trusted_until)) return;
    *result_of(slots, point, ERR_MAX) = largest;
    if (scale > 0) *result_of(slots, point, ERR_REL) = largest / scale;
    *result_of(slots, point, ERR_RMS) = integral > 0 ? sqrt(integral / (compared * point->duration)) : 0;
}

const Observer KERNEL(linear_error_observer) = {.needs_linear = true,
                                                .sampling = 1,
                                                .create = create,
                                                .begin = begin,
                                                .consume = consume,
                                                .report = report};

const Observer KERNEL(law_error_observer) = {.needs_replay = true,
                                             .sampling = 1,
                                             .create = create_for_laws,
                                             .begin = begin,
                                             .consume = consume,
                                             .report = report};
