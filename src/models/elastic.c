/* The elastic pendulum's descriptor, and what is done for it once a point. */
#include "models/elastic.h"
#include "base/basics.h"
#include "expr/vocabulary.h"

enum { G, M, L, K, DRAG_LINEAR, DRAG_QUADRATIC, ROD_MASS, ROD_DRAG_LINEAR, ROD_DRAG_QUADRATIC };
static const Setting parameters[] = {
    [G] = {"g", "m s-2", "acceleration of gravity", .preset = {"9.81"}, .bound = NOT_NEGATIVE},
    [M] = {"m", "kg", "mass of the bob", .preset = {"1"}, .shape = PER_BODY, .bound = NOT_NEGATIVE},
    [L] = {"l", "m", "free length of the spring", .preset = {"1"}, .shape = PER_BODY, .bound = POSITIVE},
    [K] = {"k", "N m-1", "spring constant", .preset = {"10"}, .shape = PER_BODY, .bound = POSITIVE},
    [DRAG_LINEAR] = {"drag_linear", "kg s-1", "linear drag on the bob", .preset = {"0"}, .shape = PER_BODY,
                     .bound = NOT_NEGATIVE, .idle_in_modes = true},
    [DRAG_QUADRATIC] = {"drag_quadratic", "kg m-1", "quadratic drag on the bob", .preset = {"0"},
                        .shape = PER_BODY, .bound = NOT_NEGATIVE, .idle_in_modes = true},
    [ROD_MASS] = {"rod_mass", "kg", "mass of the rod", .preset = {"0"}, .shape = PER_BODY,
                  .bound = NOT_NEGATIVE},
    [ROD_DRAG_LINEAR] = {"rod_drag_linear", "kg s-1", "linear drag on the rod", .preset = {"0"},
                         .shape = PER_BODY, .bound = NOT_NEGATIVE, .idle_in_modes = true},
    [ROD_DRAG_QUADRATIC] = {"rod_drag_quadratic", "kg m-1", "quadratic drag on the rod", .preset = {"0"},
                            .shape = PER_BODY, .bound = NOT_NEGATIVE, .idle_in_modes = true},
    {0},
};

enum { R, THETA, STRETCH, SWING, R_DOT, OMEGA };
static const Setting start[] = {
    [R] = {"r", "m", "length of the spring", .shape = PER_BODY, .bound = POSITIVE, .rival = "stretch"},
    [THETA] = {"theta", "rad", "angle of the spring from +x", .shape = PER_BODY, .rival = "swing"},
    [STRETCH] = {"stretch", "m", "length beyond the hanging length", .preset = {"0"}, .shape = PER_BODY,
                 .rival = "r"},
    [SWING] = {"swing", "rad", "angle from the downward vertical", .preset = {"0"}, .shape = PER_BODY,
               .rival = "theta"},
    [R_DOT] = {"r_dot", "m s-1", "rate of change of the length", .preset = {"0"}, .shape = PER_BODY},
    [OMEGA] = {"omega", "rad s-1", "angular velocity of the spring", .preset = {"0"}, .shape = PER_BODY},
    {0},
};

enum { SHOWN_THETA, SHOWN_OMEGA, SHOWN_R, SHOWN_R_DOT, SHOWN_X, SHOWN_Y };
static const Variable state[] = {
    [SHOWN_THETA] = {"theta", "rad", "angle of the spring from +x", .dimension = {"body"}},
    [SHOWN_OMEGA] = {"omega", "rad s-1", "angular velocity of the spring", .dimension = {"body"}},
    [SHOWN_R] = {"r", "m", "length of the spring", .dimension = {"body"}},
    [SHOWN_R_DOT] = {"r_dot", "m s-1", "rate of change of the spring length", .dimension = {"body"}},
    [SHOWN_X] = {"x", "m", "horizontal position of the bob", .dimension = {"body"}},
    [SHOWN_Y] = {"y", "m", "height of the bob above the pivot", .dimension = {"body"}},
    {0},
};

static void shape(System *system, Settings constants, Arena *arena)
{
    (void)constants;
    (void)arena;
    system->coefficients = ELASTIC_COEFFICIENTS;
    system->linear_items = ELASTIC_LINEAR_ITEMS;
    system->share_items = ELASTIC_COEFFICIENTS;
}

static double given_or(double given, double otherwise) { return isnan(given) ? otherwise : given; }

/* A right angle added to a huge one would be lost in rounding. */
static double within_few_turns(double angle)
{
    return fabs(angle) > 100 ? atan2(sin(angle), cos(angle)) : angle;
}

static Fault place_bobs(Settings begun, Point *point)
{
    const double *p = point->coefficient;
    Plane position = {0};
    Plane velocity = {0};
    for (int j = 0; j < 2; j++) {
        const double hanging = p[HANGING_LENGTH + j];
        const double r =
            given_or(setting_list(begun, R)[j], hanging + given_or(setting_list(begun, STRETCH)[j], 0));
        const double swing = given_or(within_few_turns(setting_list(begun, THETA)[j]) + M_PI_2,
                                      given_or(setting_list(begun, SWING)[j], 0));
        if (!(r > 0))
            return (Fault){
                .why = "this stretch leaves a spring no length; it must be above minus the hanging length",
                .parameters = BIT(G) | BIT(M) | BIT(L) | BIT(K) | BIT(ROD_MASS),
                .start = BIT(STRETCH)};
        const Plane along = {sin(swing), -cos(swing)};
        const Plane around = {-along.z, along.x};
        position = plus(position, plus(times(r, along), (Plane){0, hanging}));
        velocity = plus(velocity, plus(times(setting_list(begun, R_DOT)[j], along),
                                       times(r * setting_list(begun, OMEGA)[j], around)));
        point->start[j + j] = position.x;
        point->start[j + j + 1] = position.z;
        point->start[4 + j + j] = velocity.x;
        point->start[4 + j + j + 1] = velocity.z;
    }
    return (Fault){0};
}

static Fault prepare(const System *system, Point *point)
{
    const Settings given = parameters_of(system, point);
    const double *m = setting_list(given, M);
    const double *rod = setting_list(given, ROD_MASS);
    const double g = setting(given, G);
    double *p = point->coefficient;
    p[MASS] = m[0] + (rod[0] + rod[1]) / 3;
    p[MASS + 1] = rod[1] / 6;
    p[MASS + 2] = m[1] + rod[1] / 3;
    const double determinant = p[MASS] * p[MASS + 2] - square(p[MASS + 1]);
    if (!(determinant > 0))
        return (Fault){.why = "the mass matrix is singular; give each bob a mass m, or its spring a rod_mass",
                       .parameters = BIT(M) | BIT(ROD_MASS)};
    p[INVERSE_MASS] = p[MASS + 2] / determinant;
    p[INVERSE_MASS + 1] = -p[MASS + 1] / determinant;
    p[INVERSE_MASS + 2] = p[MASS] / determinant;
    p[HANGING_TENSION + 1] = g * (m[1] + rod[1] / 2);
    p[HANGING_TENSION] = p[HANGING_TENSION + 1] + g * (m[0] + (rod[0] + rod[1]) / 2);
    p[DAMPING] = 0;
    copy_numbers(p + STIFFNESS, setting_list(given, K), 2);
    copy_numbers(p + FREE_LENGTH, setting_list(given, L), 2);
    copy_numbers(p + BOB_LINEAR, setting_list(given, DRAG_LINEAR), 2);
    copy_numbers(p + BOB_QUADRATIC, setting_list(given, DRAG_QUADRATIC), 2);
    copy_numbers(p + ROD_LINEAR, setting_list(given, ROD_DRAG_LINEAR), 2);
    copy_numbers(p + ROD_QUADRATIC, setting_list(given, ROD_DRAG_QUADRATIC), 2);
    for (int j = 0; j < 2; j++)
        p[HANGING_LENGTH + j] = p[FREE_LENGTH + j] + p[HANGING_TENSION + j] / p[STIFFNESS + j];
    point->has_drag = false;
    for (int i = BOB_LINEAR; i < MASS; i++) point->has_drag |= p[i] != 0;
    return place_bobs(start_of(system, point), point);
}

static void show_state(const System *system, const Point *point, const double *q, double *shown)
{
    (void)system;
    Plane bob = {0};
    for (int j = 0; j < 2; j++) {
        const Plane span = spring_span(point->coefficient, q, j);
        const Plane rate = across_spring(q + 4, j);
        const double r = hypot(span.x, span.z);
        const double theta = atan2(span.z, span.x);
        bob = plus(bob, span);
        shown[2 * SHOWN_THETA + j] = theta == -M_PI ? M_PI : theta;
        shown[2 * SHOWN_OMEGA + j] = (span.x * rate.z - span.z * rate.x) / square(r);
        shown[2 * SHOWN_R + j] = r;
        shown[2 * SHOWN_R_DOT + j] = dot(span, rate) / r;
        shown[2 * SHOWN_X + j] = bob.x;
        shown[2 * SHOWN_Y + j] = bob.z;
    }
}

static void change_origin(const Point *point, double *q, int sign)
{
    const double *hanging = point->coefficient + HANGING_LENGTH;
    q[1] -= sign * hanging[0];
    q[3] -= sign * (hanging[0] + hanging[1]);
}

/* A body is a bob with the spring, or rod, above it. */
static double energy(const System *system, const Point *point, const double *q, double time, double *of_body)
{
    (void)time;
    const Settings given = parameters_of(system, point);
    const double *p = point->coefficient;
    const double g = setting(given, G);
    double total = 0;
    double top = 0;
    Plane top_velocity = {0};
    for (int j = 0; j < 2; j++) {
        const Plane span = spring_span(p, q, j);
        const Plane v = of_bob(q + 4, j);
        const double y = top + span.z;
        const double bob = setting_list(given, M)[j] * (0.5 * dot(v, v) + g * y);
        const double rod_speeds = dot(top_velocity, top_velocity) + dot(top_velocity, v) + dot(v, v);
        const double rod = setting_list(given, ROD_MASS)[j] * (rod_speeds / 6 + g * (top + y) / 2);
        const double spring = 0.5 * p[STIFFNESS + j] * square(sqrt(dot(span, span)) - p[FREE_LENGTH + j]);
        if (of_body) of_body[j] = bob + rod + spring;
        total += bob + rod + spring;
        top = y;
        top_velocity = v;
    }
    return total;
}

/* The two modes of K(upper, lower) x = frequency^2 M x, slower first. */
static void two_modes(const double *p, double upper, double lower, double *frequency, double *mode_shape)
{
    const double *inverse = p + INVERSE_MASS;
    const double a = inverse[0] * (upper + lower) - inverse[1] * lower;
    const double b = (inverse[1] - inverse[0]) * lower;
    const double c = inverse[1] * (upper + lower) - inverse[2] * lower;
    const double d = (inverse[2] - inverse[1]) * lower;
    const double product = upper * lower * (inverse[0] * inverse[2] - square(inverse[1]));
    const double fast = (a + d + sqrt(square(a - d) + 4 * b * c)) / 2;
    const double squared[] = {fast > 0 ? product / fast : 0, fast};
    for (int mode = 0; mode < 2; mode++) {
        const double first = -b;
        const double second = a - squared[mode];
        const double length = hypot(first, second);
        frequency[mode] = sqrt(squared[mode]);
        mode_shape[mode + mode] = first / length; /* NaN without gravity, when any swing is a mode */
        mode_shape[mode + mode + 1] = second / length;
    }
}

static Status normal_modes(const System *system, const Point *point, double *frequency, double *mode_shape)
{
    (void)system;
    const double *p = point->coefficient;
    const double *tension = p + HANGING_TENSION;
    const double *length = p + HANGING_LENGTH;
    two_modes(p, tension[0] / length[0], tension[1] / length[1], frequency, mode_shape);
    two_modes(p, p[STIFFNESS], p[STIFFNESS + 1], frequency + 2, mode_shape + 4);
    return STATUS_OK;
}

/* The energy bounds each bob's speed.  But a light lower bob gets little of it: it moves with the upper one,
 * and by what it has itself.  Should a resonance give it more, the run shows that and is repeated. */
static double expected_speed(const System *system, const Point *point)
{
    static const double hanging[8] = {0};
    const double whip = 4; /* the lower bob's speed over the upper one's */
    const double *p = point->coefficient;
    const double excess =
        fabs(energy(system, point, point->start, 0, NULL) - energy(system, point, hanging, 0, NULL));
    const double upper = sqrt(excess * p[INVERSE_MASS]);
    const double lower = sqrt(excess * p[INVERSE_MASS + 2]);

    const Plane span = spring_span(p, point->start, 1);
    const Plane velocity = across_spring(point->start + 4, 1);
    const double r = sqrt(dot(span, span));
    const double own_energy =
        p[STIFFNESS + 1] * square(r - p[HANGING_LENGTH + 1]) / 2 + p[HANGING_TENSION + 1] * fabs(r + span.z);
    const double own_speed = sqrt(dot(velocity, velocity) + 2 * own_energy * p[INVERSE_MASS + 2]);
    return MAX(upper, MIN(lower, whip * upper + own_speed));
}

static Scales scales(const System *system, const Point *point)
{
    const double *p = point->coefficient;
    double frequency[2];
    double mode_shape[4];
    double decay = 0;
    double fading_decay = 0;
    bool kinked = false;
    two_modes(p, p[STIFFNESS], p[STIFFNESS + 1], frequency, mode_shape); /* no swing is stiffer than these */
    const double speed = expected_speed(system, point);
    for (int j = 0; j < 2; j++) {
        const double linear = p[BOB_LINEAR + j] + p[ROD_LINEAR + j] / 2;
        const double quadratic = p[BOB_QUADRATIC + j] + p[ROD_QUADRATIC + j] / 2;
        kinked |= quadratic > 0;
        decay += (linear + 2 * quadratic * speed) * p[INVERSE_MASS + j + j];
        fading_decay += 2 * quadratic * speed * p[INVERSE_MASS + j + j];
    }
    return (Scales){.frequency = frequency[1],
                    .decay = decay,
                    .fading_decay = fading_decay,
                    .sharpness = PASSING_WEIGHT * speed / MIN(p[HANGING_LENGTH], p[HANGING_LENGTH + 1]),
                    .amplitude = speed,
                    .memory = point->duration,
                    .order_limit = kinked ? 3 : 0};
}

static bool share_setup(const System *system, const Point *point, bool linear, int source, int target,
                        double *setup)
{
    (void)linear;
    (void)source;
    (void)target;
    copy_numbers(setup, point->coefficient, system->coefficients);
    return true;
}

/* (_u, _w) is the span of a spring. */
static void define_names(const System *system, Settings constants, Vocabulary *vocabulary)
{
    (void)system;
    (void)constants;
    vocabulary_add_input(vocabulary, "_hanging1", FROM_COEFFICIENT, HANGING_LENGTH);
    vocabulary_add_input(vocabulary, "_hanging2", FROM_COEFFICIENT, HANGING_LENGTH + 1);
    vocabulary_define(vocabulary, "x1", "_q0");
    vocabulary_define(vocabulary, "y1", "_q1 - _hanging1");
    vocabulary_define(vocabulary, "x2", "_q2");
    vocabulary_define(vocabulary, "y2", "_q3 - _hanging1 - _hanging2");
    vocabulary_define(vocabulary, "_u1", "x1");
    vocabulary_define(vocabulary, "_w1", "y1");
    vocabulary_define(vocabulary, "_u2", "x2 - x1");
    vocabulary_define(vocabulary, "_w2", "y2 - y1");
    vocabulary_define(vocabulary, "_rod1", "(x1'^2 + y1'^2) / 6 + g * y1 / 2");
    vocabulary_define(vocabulary, "_rod2",
                      "(x1'^2 + y1'^2 + x1' * x2' + y1' * y2' + x2'^2 + y2'^2) / 6 + g * (y1 + y2) / 2");
    for (int j = 1; j <= 2; j++) {
        vocabulary_define(vocabulary, phrase("r%d", j).text, "sqrt(_u%d^2 + _w%d^2)", j, j);
        vocabulary_define(vocabulary, phrase("theta%d", j).text, "atan2(_w%d, _u%d)", j, j);
        vocabulary_define(vocabulary, phrase("r_dot%d", j).text, "r%d'", j);
        vocabulary_define(vocabulary, phrase("omega%d", j).text, "theta%d'", j);
        vocabulary_define(vocabulary, phrase("_bob%d", j).text, "(x%d'^2 + y%d'^2) / 2 + g * y%d", j, j, j);
        vocabulary_define(vocabulary, phrase("energy%d", j).text,
                          "_m%d * _bob%d + _rod_mass%d * _rod%d + _k%d / 2 * (r%d - _l%d)^2", j, j, j, j, j, j,
                          j);
    }
    vocabulary_define(vocabulary, "energy", "energy1 + energy2");
}

DECLARE_KERNELS(ModelKernels, elastic_kernels);

const Model elastic_model = {
    .name = "elastic",
    .summary = "a double pendulum whose two rods are springs",
    .capabilities = HAS_ENERGY | HAS_LINEAR_MODEL | HAS_NORMAL_MODES | HAS_MODE_SHARES | HAS_ELASTIC_RODS,
    .parameters = parameters,
    .start = start,
    .duration = "120",
    .state = state,
    .position_units = "m",
    .time_units = "s",
    .rate_units = "s-1",
    .energy_units = "J",
    .bodies = 2,
    .coordinates = (const char *const[]){"x", "y", NULL},
    .even_tangent = true,
    .shape = shape,
    .prepare = prepare,
    .drag_parameters = BIT(DRAG_LINEAR) | BIT(DRAG_QUADRATIC) | BIT(ROD_DRAG_LINEAR) | BIT(ROD_DRAG_QUADRATIC),
    .scales = scales,
    .show_state = show_state,
    .change_origin = change_origin,
    .energy = energy,
    .define_names = define_names,
    .normal_modes = normal_modes,
    .share_setup = share_setup,
    .kernels = KERNELS(elastic_kernels),
};
