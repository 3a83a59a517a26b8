/* The equations of a chain of pendulums joined by springs, with free ends. */
#pragma once
#include "lanes/real.h"
#include "system/model.h"

typedef enum { LAW_VECTOR, LAW_HORIZONTAL, LAW_REAL, LAW_LINEAR, LAW_TORSION, LAW_COUNT } Law;

/* Whether a spring's torque is simply proportional to the twist. */
INLINE bool twists_linearly(Law law) { return law == LAW_LINEAR || law == LAW_TORSION; }

/* Parameters and start values. */
enum { CHAIN_N, CHAIN_LAW, CHAIN_M, CHAIN_A, CHAIN_G, CHAIN_K, CHAIN_D, CHAIN_B, CHAIN_TAU, CHAIN_LENGTH };
enum { CHAIN_THETA, CHAIN_OMEGA };

/* Coefficients of equal pendulums: b/I, g/length, k a^2/I, d/a, and then each torque over I. */
enum { GRAVITY = DAMPING + 1, SPRING, SPACING, TORQUE };
/* A rig is a chain of unequal ones.  Each has all of these for itself, with SPRING that on its right; and also
 * the spring on its left, and the root of I over the first pendulum's. */
enum { LEFT_SPRING = TORQUE + 1, WEIGHT, RIG_ITEMS };

/* The coefficients that act on one pendulum. */
typedef struct {
    real damping, gravity, torque, left_spring, right_spring;
} Pendulum;

INLINE Pendulum pendulum(bool is_rig, const real *p, int i)
{
    if (!is_rig) return (Pendulum){p[DAMPING], p[GRAVITY], p[TORQUE + i], p[SPRING], p[SPRING]};
    const real *own = p + (ptrdiff_t)RIG_ITEMS * i;
    return (Pendulum){own[DAMPING], own[GRAVITY], own[TORQUE], own[LEFT_SPRING], own[SPRING]};
}

static inline bool system_is_rig(const System *system) { return system->damping_stride; }

/* What share_setup() writes: three numbers, and then for each body its equilibrium, two rows of sqrt(S I), its
 * inertia, and the stiffnesses of its weight and of the spring on its left. */
enum { SHARE_FLOOR, SHARE_SOURCE, SHARE_TARGET, SHARE_BODIES };
enum { BODY_REST, BODY_TO_SOURCE, BODY_TO_TARGET, BODY_INERTIA, BODY_GRAVITY, BODY_SPRING, BODY_ITEMS };

typedef struct {
    real q, sine, cosine;
} Rod;

/* A real spring in units of a: its span (x, y), length and extension. */
typedef struct {
    real x, y, length, extension_by_sum; /* the last is length^2 - rest^2, free of cancellation */
} Span;

INLINE Span span_between(real rest, Rod i, Rod j)
{
    const real u = j.sine - i.sine;
    const real x = rest + u;
    const real y = i.cosine - j.cosine;
    const real squared = x * x + y * y;
    return (Span){
        .x = x, .y = y, .length = squared * inverse_root(squared), .extension_by_sum = u * (rest + x) + y * y};
}

/* A real spring's force changes at this many times the relative speed of its ends over its length. */
enum { SPRING_TURN_WEIGHT = 2 };

INLINE real strain_of(real rest, Span span)
{
    return span.extension_by_sum / (span.length * (span.length + rest));
}

/* What a spring of unit stiffness pulls with: its left rod forwards, and its right rod backwards. */
typedef struct {
    real size, on_left, on_right;
} Pull;

INLINE Pull spring_pull(Law law, const real *p, Rod i, Rod j)
{
    if (law == LAW_HORIZONTAL) return (Pull){j.sine - i.sine, i.cosine, j.cosine};
    if (law == LAW_REAL) {
        const Span span = span_between(p[SPACING], i, j);
        return (Pull){strain_of(p[SPACING], span), span.x * i.cosine + span.y * i.sine,
                      span.x * j.cosine + span.y * j.sine};
    }
    const real twist = twists_linearly(law) ? j.q - i.q : j.sine * i.cosine - j.cosine * i.sine;
    return (Pull){splat(1), twist, twist};
}

#define ROD(i) ((Rod){q[i], sine[i], cosine[i]})
#define BODY(i) pendulum(is_rig, p, i)

INLINE void chain_force(Law law, bool is_rig, const real *p, int n, const real *q, const real *sine,
                        const real *cosine, real *force)
{
    real here = BODY(0).torque - BODY(0).gravity * (law == LAW_LINEAR ? q[0] : sine[0]);
    EACH(i, n - 1) {
        const Pendulum next = BODY(i + 1);
        const Pull pull = spring_pull(law, p, ROD(i), ROD(i + 1));
        force[i] = here + BODY(i).right_spring * pull.size * pull.on_left;
        here = next.torque - next.gravity * (law == LAW_LINEAR ? q[i + 1] : sine[i + 1]) -
               next.left_spring * pull.size * pull.on_right;
    }
    force[n - 1] = here;
}

/* The second derivatives of a spring's energy, over k a^2. */
typedef struct {
    real left, across, right;
} Stiffness;

INLINE Stiffness spring_stiffness(Law law, const real *p, Rod i, Rod j)
{
    const real alignment = twists_linearly(law) ? splat(1) : i.cosine * j.cosine + i.sine * j.sine;
    if (law == LAW_HORIZONTAL) {
        const real u = j.sine - i.sine;
        return (Stiffness){i.cosine * i.cosine + u * i.sine, -i.cosine * j.cosine,
                           j.cosine * j.cosine - u * j.sine};
    }
    if (law != LAW_REAL) return (Stiffness){alignment, -alignment, alignment};
    const Span span = span_between(p[SPACING], i, j);
    const real strain = strain_of(p[SPACING], span);
    const real along = (1 - strain) / (span.length * span.length);
    const real by_i = span.x * i.cosine + span.y * i.sine;
    const real by_j = span.x * j.cosine + span.y * j.sine;
    return (Stiffness){along * by_i * by_i + strain * (1 + span.x * i.sine - span.y * i.cosine),
                       -along * by_i * by_j - strain * alignment,
                       along * by_j * by_j + strain * (1 - span.x * j.sine + span.y * j.cosine)};
}

/* The change of the force when the angles change by dq. */
INLINE void chain_tangent(Law law, bool is_rig, const real *p, int n, const real *q, const real *sine,
                          const real *cosine, const real *dq, real *change)
{
    real here = -BODY(0).gravity * (law == LAW_LINEAR ? dq[0] : cosine[0] * dq[0]);
    EACH(i, n - 1) {
        const Pendulum next = BODY(i + 1);
        const Stiffness k = spring_stiffness(law, p, ROD(i), ROD(i + 1));
        change[i] = here - BODY(i).right_spring * (k.left * dq[i] + k.across * dq[i + 1]);
        here = -next.gravity * (law == LAW_LINEAR ? dq[i + 1] : cosine[i + 1] * dq[i + 1]) -
               next.left_spring * (k.across * dq[i] + k.right * dq[i + 1]);
    }
    change[n - 1] = here;
}

/* Completes a sample of the linear model from its angles and rates. */
INLINE void finish_linear_sample(bool is_rig, const real *p, int n, real *sample)
{
    const real *q = sample + (ptrdiff_t)POSITION * n;
    const real *v = sample + (ptrdiff_t)VELOCITY * n;
    real *a = sample + (ptrdiff_t)ACCELERATION * n;
    real *jerk = sample + (ptrdiff_t)JERK * n;
    chain_force(LAW_LINEAR, is_rig, p, n, q, q, q, a);
    chain_tangent(LAW_LINEAR, is_rig, p, n, q, q, q, v, jerk);
    EACH(i, n) {
        a[i] -= BODY(i).damping * v[i];
        jerk[i] -= BODY(i).damping * a[i];
    }
}

/* Mode m of equal pendulums has frequency^2 = g/length + (k a^2/I) x this.  The table follows the shapes in
 * System.mode_shape. */
static inline double mode_stretch(const System *system, int mode)
{
    return system->mode_shape[system->size * system->size + mode];
}

/* Items of their LinearFlow.work, for each mode. */
enum { MODE_X, MODE_V, MODE_STIFFNESS, MODE_DRIVE, MODE_BY_VELOCITY, MODE_BY_DRIVE, MODE_ITEMS };

/* A rig of up to this many pendulums keeps there the matrix that moves its linear model by one interval. */
enum { LONGEST_RIG_WITH_MATRIX = 4 };

static inline double weight_of(const System *system, const double *p, int i)
{
    return system_is_rig(system) ? p[RIG_ITEMS * i + WEIGHT] : 1;
}

/* ---- chain_modes.c ---- */

/* The table for System.mode_shape; NULL if memory ran out. */
const double *equal_chain_modes(int n, Arena *arena);
/* The eigenvectors of S, as [mode][body], with rising frequencies.  They are either the system's own table, or
 * are put into `room`.  NULL if they were not found. */
const double *chain_modes(const System *system, const double *p, double *frequency, double *room);
/* Never below the true one, and close to it. */
double highest_chain_frequency(const System *system, const double *p);
Status chain_normal_modes(const System *system, const Point *point, double *frequency, double *shape);

/* ---- chain_shares.c ---- */

bool chain_share_setup(const System *system, const Point *point, bool linear, int source, int target,
                       double *setup);
