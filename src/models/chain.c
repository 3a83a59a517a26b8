/* The chain's descriptor, and what is done for it once a point. */
#include "models/chain.h"
#include "base/basics.h"
#include "expr/vocabulary.h"

static const char *const law_names[] = {"vector", "horizontal", "real", "linear", "torsion", NULL};

static const Setting parameters[] = {
    [CHAIN_N] = {"n", "1", "number of pendulums", .preset = {"3"}, .kind = WHOLE, .least = 1,
                 .most = MAX_BODIES},
    [CHAIN_LAW] = {"spring", NULL, "force law of the springs", .preset = {"vector"}, .kind = WORD,
                   .words = law_names, .idle_in_modes = true},
    [CHAIN_M] = {"m", "kg", "mass of a bob", .preset = {"1"}, .shape = PER_BODY, .bound = POSITIVE},
    [CHAIN_A] = {"a", "m", "distance from pivot to spring", .preset = {"1.5"}, .bound = POSITIVE},
    [CHAIN_G] = {"g", "m s-2", "acceleration of gravity", .preset = {"9.80665"}, .bound = NOT_NEGATIVE},
    [CHAIN_K] = {"k", "N m-1", "spring constant", .preset = {"3.25"}, .shape = PER_SPRING,
                 .bound = NOT_NEGATIVE},
    [CHAIN_D] = {"d", "m", "distance between pivots", .preset = {"4"}, .bound = POSITIVE,
                 .idle_in_modes = true},
    [CHAIN_B] = {"damping", "N m s", "viscous damping at the pivot", .preset = {"0"}, .shape = PER_BODY,
                 .bound = NOT_NEGATIVE, .idle_in_modes = true},
    [CHAIN_TAU] = {"torque", "N m", "constant torque", .preset = {"0"}, .shape = PER_BODY,
                   .idle_in_modes = true},
    [CHAIN_LENGTH] = {"length", "m", "length of the rod", .preset = {"2 * a"}, .shape = PER_BODY,
                      .bound = POSITIVE, .is_recent = true},
    {0},
};

static const Setting start[] = {
    [CHAIN_THETA] = {"theta", "rad", "angle from hanging", .preset = {"0"}, .shape = PER_BODY},
    [CHAIN_OMEGA] = {"omega", "rad s-1", "angular velocity", .preset = {"0"}, .shape = PER_BODY},
    {0},
};

static const char *const coordinates[] = {"theta", NULL};

static const Variable state[] = {
    {"theta", "rad", "angle from hanging", .dimension = {"body"}},
    {"omega", "rad s-1", "angular velocity", .dimension = {"body"}},
    {0},
};

static const Model rig_model;

static void shape(System *system, Settings constants, Arena *arena)
{
    const int n = system->bodies;
    mark_all_as_angles(system, arena);
    system->law = (int)setting(constants, CHAIN_LAW);
    system->share_items = SHARE_BODIES + BODY_ITEMS * n;
    if (system->unequal & ~BIT(CHAIN_TAU)) {
        system->model = &rig_model;
        system->coefficients = RIG_ITEMS * n;
        system->damping_stride = RIG_ITEMS;
        system->linear_items = n <= LONGEST_RIG_WITH_MATRIX ? 2 * n * (2 * n + 1) : 0;
    } else {
        system->coefficients = TORQUE + n;
        system->linear_items = MODE_ITEMS * n;
        system->mode_shape = equal_chain_modes(n, arena);
    }
}

static const char *why_idle(const System *system, int parameter)
{
    const bool of_springs = parameter == CHAIN_K || parameter == CHAIN_D;
    if (of_springs && system->bodies == 1) return "one pendulum has no spring";
    return parameter == CHAIN_D && system->law != LAW_REAL ? "only spring: real depends on it" : NULL;
}

static double inertia(Settings given, int i)
{
    return setting_list(given, CHAIN_M)[i] * square(setting_list(given, CHAIN_LENGTH)[i]);
}

/* k a^2 / I, of a spring on one of its two pendulums. */
static double spring_on(Settings given, int spring, int i)
{
    const double lever = 2 * setting(given, CHAIN_A) / setting_list(given, CHAIN_LENGTH)[i];
    return setting_list(given, CHAIN_K)[spring] / (4 * setting_list(given, CHAIN_M)[i]) * square(lever);
}

static void set_coefficients(Settings given, int i, double *own)
{
    own[DAMPING] = setting_list(given, CHAIN_B)[i] / inertia(given, i);
    own[GRAVITY] = setting(given, CHAIN_G) / setting_list(given, CHAIN_LENGTH)[i];
    own[SPACING] = setting(given, CHAIN_D) / setting(given, CHAIN_A);
}

/* `lengths` is how many of the rods may differ. */
static Fault begin_at_start(const System *system, Point *point, int lengths)
{
    static _Thread_local Phrase why;
    const Settings given = parameters_of(system, point);
    const Settings begun = start_of(system, point);
    const int n = system->size;
    copy_numbers(point->start, setting_list(begun, CHAIN_THETA), n);
    copy_numbers(point->start + n, setting_list(begun, CHAIN_OMEGA), n);
    for (int i = 0; n > 1 && i < lengths; i++) {
        const double length = setting_list(given, CHAIN_LENGTH)[i];
        if (setting(given, CHAIN_A) <= length) continue;
        why = phrase("the spring would sit beyond the end of rod %d, as a is %s and that rod's length is %s; a "
                     "must not exceed any length",
                     i + 1, exact_number(setting(given, CHAIN_A)).text, exact_number(length).text);
        return (Fault){.why = why.text, .parameters = BIT(CHAIN_A) | BIT(CHAIN_LENGTH)};
    }
    return (Fault){0};
}

static Fault prepare_equal(const System *system, Point *point)
{
    const Settings given = parameters_of(system, point);
    double *p = point->coefficient;
    set_coefficients(given, 0, p);
    p[SPRING] = spring_on(given, 0, 0);
    for (int i = 0; i < system->size; i++)
        p[TORQUE + i] = setting_list(given, CHAIN_TAU)[i] / inertia(given, 0);
    return begin_at_start(system, point, 1);
}

static Fault prepare_rig(const System *system, Point *point)
{
    const Settings given = parameters_of(system, point);
    const int n = system->size;
    double *own = point->coefficient;
    for (int i = 0; i < n; i++, own += RIG_ITEMS) {
        set_coefficients(given, i, own);
        own[LEFT_SPRING] = i > 0 ? spring_on(given, i - 1, i) : 0;
        own[SPRING] = i + 1 < n ? spring_on(given, i, i) : 0;
        own[TORQUE] = setting_list(given, CHAIN_TAU)[i] / inertia(given, i);
        own[WEIGHT] = sqrt(inertia(given, i) / inertia(given, 0));
    }
    return begin_at_start(system, point, n);
}

/* A rod is 2 a long unless the study says otherwise. */
static void follow(const System *system, Point *point, int parameter)
{
    if (parameter != CHAIN_A || !(system->left_out & BIT(CHAIN_LENGTH))) return;
    double *length = point->values + system->parameter_slot[CHAIN_LENGTH];
    for (int i = 0; i < system->bodies; i++) length[i] = 2 * setting(parameters_of(system, point), CHAIN_A);
}

static double relative_inertia(const Point *point, int i)
{
    return square(point->coefficient[RIG_ITEMS * i + WEIGHT]);
}

/* 2 (1 - cos angle), or its small-angle form. */
INLINE double chord_squared(Law law, double angle)
{
    return square(law == LAW_LINEAR || angle == 0 ? angle : 2 * quick_sine(angle / 2));
}

/* The squared extension of a spring, in units of a. */
INLINE double stretch_squared(Law law, const double *p, double left, double right)
{
    if (twists_linearly(law)) return square(right - left);
    if (law == LAW_VECTOR) return chord_squared(law, right - left);
    if (law == LAW_HORIZONTAL) return square(sin(right) - sin(left));
    const Span span =
        span_between(p[SPACING], (Rod){left, sin(left), cos(left)}, (Rod){right, sin(right), cos(right)});
    return square(span.extension_by_sum / (span.length + p[SPACING]));
}

/* Over the first pendulum's moment of inertia. */
INLINE double energy_by_law(Law law, bool is_rig, int n, const Point *point, const double *q, double *of_body)
{
    const double *p = point->coefficient;
    const double *v = q + n;
    double total = 0;
    for (int i = 0; i < n; i++) {
        const double moment = is_rig ? relative_inertia(point, i) : 1;
        const double own = 0.5 * (square(v[i]) + BODY(i).gravity * chord_squared(law, q[i]));
        const double of_spring = i ? 0.5 * BODY(i).left_spring * stretch_squared(law, p, q[i - 1], q[i]) : 0;
        if (of_body) of_body[i] = moment * own;
        total += moment * (own - BODY(i).torque * q[i] + of_spring);
    }
    return total;
}

static double energy(const System *system, const Point *point, const double *q, double time, double *of_body)
{
    (void)time;
    const int n = system->size;
    const double moment = inertia(parameters_of(system, point), 0);
    if (system->law == LAW_VECTOR && !system_is_rig(system) && !of_body) /* the usual case, compiled apart */
        return moment * energy_by_law(LAW_VECTOR, false, n, point, q, NULL);
    const double total = energy_by_law(system->law, system_is_rig(system), n, point, q, of_body);
    for (int i = 0; of_body && i < n; i++) of_body[i] *= moment;
    return moment * total;
}

/* Only a guess, for which the spring shortens by about the swing; the run shows how near zero length it gets.
 */
static double real_spring_sharpness(const double *p, double speed)
{
    const double shortest = p[SPACING] - MIN(2, speed / sqrt(p[GRAVITY] + p[SPRING]));
    return speed * MAX(1, SPRING_TURN_WEIGHT / MAX(shortest, 0.5));
}

/* A pendulum can gather its own energy, that of its springs, and what its torque gives.  In a longer
 * chain the fastest mode, which makes the error, has only a part of that. */
INLINE Scales scales_of(bool is_rig, const System *system, const Point *point)
{
    const int n = system->size;
    const Law law = system->law == LAW_LINEAR ? LAW_LINEAR : LAW_VECTOR;
    const double *p = point->coefficient;
    const double *q = point->start;
    const double *v = q + n;
    double weakest_damping = p[DAMPING];
    double strongest_damping = p[DAMPING];
    for (int i = 1; is_rig && i < n; i++) {
        weakest_damping = MIN(weakest_damping, BODY(i).damping);
        strongest_damping = MAX(strongest_damping, BODY(i).damping);
    }
    const double memory = weakest_damping * point->duration > 2 ? 2 / weakest_damping : point->duration;
    double speed = 0;
    double left = 0;
    for (int i = 0; i < n; i++) {
        const double right =
            i + 1 < n ? chord_squared(twists_linearly(system->law) ? LAW_LINEAR : law, q[i + 1] - q[i]) : 0;
        const Pendulum body = BODY(i);
        const double torque = fabs(body.torque);
        const double of_springs = body.left_spring * left + body.right_spring * right;
        double own = sqrt(square(v[i]) + body.gravity * chord_squared(law, q[i]) + of_springs);
        if (torque > 0) {
            const bool held = torque < 0.7 * body.gravity || (law == LAW_LINEAR && body.gravity > 0);
            own += torque * (held ? 1 / sqrt(body.gravity) : memory);
        }
        speed = MAX(speed, own);
        left = right;
    }
    const double frequency = highest_chain_frequency(system, p);
    const double sharpness = system->law == LAW_REAL && n > 1 ? real_spring_sharpness(p, speed) : speed;
    return (Scales){.frequency = frequency,
                    .decay = strongest_damping,
                    .sharpness = law == LAW_LINEAR ? 0 : sharpness,
                    .amplitude = (law == LAW_LINEAR ? speed : MIN(speed, 2 * frequency)) * (n > 2 ? 0.8 : 1),
                    .memory = memory,
                    .has_own_dampings = is_rig,
                    .has_harmonics = law != LAW_LINEAR};
}

static Scales equal_scales(const System *system, const Point *point) { return scales_of(false, system, point); }
static Scales rig_scales(const System *system, const Point *point) { return scales_of(true, system, point); }

static bool swings_nonlinearly(const System *system, const Point *point)
{
    for (int i = 0; i < system->size; i++)
        if (pendulum(system_is_rig(system), point->coefficient, i).torque != 0) return false;
    return system->law != LAW_LINEAR;
}

/* In units of a; as stretch_squared(). */
static Phrase stretch_formula(Law law, int i, int j)
{
    if (twists_linearly(law)) return phrase("theta%d - theta%d", j, i);
    if (law == LAW_VECTOR) return phrase("2 * sin((theta%d - theta%d) / 2)", j, i);
    if (law == LAW_HORIZONTAL) return phrase("sin(theta%d) - sin(theta%d)", j, i);
    return phrase("sqrt((d / a + sin(theta%d) - sin(theta%d))^2 + (cos(theta%d) - cos(theta%d))^2) - d / a", j,
                  i, i, j);
}

static void define_names(const System *system, Settings constants, Vocabulary *vocabulary)
{
    const Law law = (Law)setting(constants, CHAIN_LAW);
    for (int i = 1; i <= system->bodies; i++) {
        const Phrase chord = phrase(law == LAW_LINEAR ? "theta%d" : "2 * sin(theta%d / 2)", i);
        const Phrase before = i == 1 ? phrase("0")
                                     : phrase("_total%d + _k%d * a^2 / 2 * (%s)^2", i - 1, i - 1,
                                              stretch_formula(law, i - 1, i).text);
        vocabulary_define(vocabulary, phrase("theta%d", i).text, "_q%d", i - 1);
        vocabulary_define(vocabulary, phrase("omega%d", i).text, "_q%d'", i - 1);
        vocabulary_define(vocabulary, phrase("energy%d", i).text,
                          "_m%d * _length%d / 2 * (_length%d * omega%d^2 + g * (%s)^2)", i, i, i, i,
                          chord.text);
        vocabulary_define(vocabulary, phrase("_total%d", i).text, "%s + energy%d - _torque%d * theta%d",
                          before.text, i, i, i);
    }
    vocabulary_define(vocabulary, "energy", "_total%d", system->bodies);
}

DECLARE_KERNELS(ModelKernels, chain_kernels);
DECLARE_KERNELS(ModelKernels, rig_kernels);

/* clang-format off */
#define ANY_CHAIN                                                                                              \
    .name = "chain",                                                                                           \
    .summary = "a row of pendulums joined by springs",                                                         \
    .capabilities = HAS_ENERGY | HAS_LINEAR_MODEL | HAS_NORMAL_MODES | HAS_BODY_SHARES | HAS_SWING_ANGLES |    \
                    IS_REVERSIBLE | HAS_PLAIN_STATE | HAS_SPRING_LAWS,                                         \
    .parameters = parameters,                                                                                  \
    .start = start,                                                                                            \
    .duration = "20",                                                                                          \
    .state = state,                                                                                            \
    .position_units = "rad",                                                                                   \
    .time_units = "s",                                                                                         \
    .rate_units = "s-1",                                                                                       \
    .energy_units = "J",                                                                                       \
    .coordinates = coordinates,                                                                                \
    .laws = law_names,                                                                                         \
    .shape = shape,                                                                                            \
    .why_idle = why_idle,                                                                                      \
    .follow = follow,                                                                                          \
    .show_state = show_state_as_is,                                                                            \
    .energy = energy,                                                                                          \
    .define_names = define_names,                                                                              \
    .swings_nonlinearly = swings_nonlinearly,                                                                  \
    .normal_modes = chain_normal_modes,                                                                        \
    .share_setup = chain_share_setup
/* clang-format on */

const Model chain_model = {
    ANY_CHAIN,
    .prepare = prepare_equal,
    .scales = equal_scales,
    .kernels = KERNELS(chain_kernels),
};

static const Model rig_model = {
    ANY_CHAIN,
    .prepare = prepare_rig,
    .scales = rig_scales,
    .inertia = relative_inertia,
    .kernels = KERNELS(rig_kernels),
};
