/* What theory says of every periodic point of a whole survey of the torque plane. */
#include "models/pair.h"
#include "orbits/settle.h"
#include "pair_reference.h"
#include "support.h"
#include <stdlib.h>

enum { POINTS = SURVEY_SIDE * SURVEY_SIDE };

/* A hundred times the tolerance of the orbits, whose errors grow while they pass a saddle. */
static const double allowed = 1e-4;

typedef struct {
    ReferencePair pair;
    Status status;
    Regime regime;
    double tumbles, period, floquet_max, state[4];
} Surveyed;

static bool settle_survey(const Study *study, Arena *arena, Surveyed *surveyed)
{
    const Space space = space_of(&study->system);
    Point *points = study_take_points(study, arena, POINTS);
    Approach *approaches = take_approaches(&study->system, arena, POINTS);
    for (int i = 0; !arena->failed && i < POINTS; i++) {
        const int row = i / SURVEY_SIDE;
        const int column = i % SURVEY_SIDE;
        study_place(study, (const double[]){row / (SURVEY_SIDE - 1.0), 1.2 * column / (SURVEY_SIDE - 1.0)},
                    &points[i]);
        approach_begin(&approaches[i], &space, &points[i], points[i].start);
        approaches[i].max_time = DEFAULT_MAX_TIME;
        approaches[i].max_tumbles = DEFAULT_MAX_TUMBLES;
    }
    if (arena->failed || !find_pair_fates(&(Solver){.system = &study->system}, approaches, POINTS))
        return false;
    for (int i = 0; i < POINTS; i++) {
        const Pair pair = pair_at(&study->system, &points[i]);
        const Fate *fate = &approaches[i].fate;
        surveyed[i] = (Surveyed){.pair = {pair.I, pair.Ic, pair.k, pair.damping},
                                 .status = fate->status,
                                 .regime = fate->regime,
                                 .tumbles = fate->list[FATE_TURNS][0],
                                 .period = fate->number[FATE_PERIOD],
                                 .floquet_max = fate->number[FATE_FLOQUET]};
        copy_numbers(surveyed[i].state, fate->x, 4);
    }
    return true;
}

static int survey(void **state)
{
    Study *study = parsed_study(
        "{model: pair, axes: {c: [0, 1], I: [0, 1.2]}, parameters: {Ic: c * k * pi}, start: {omega: [2, 0]}}",
        (StudyOptions){0});
    Surveyed *surveyed = calloc(POINTS, sizeof *surveyed);
    Arena arena = {0};
    const bool settled = surveyed && settle_survey(study, &arena, surveyed);
    arena_free(&arena);
    study_free(study);
    *state = surveyed;
    return settled ? 0 : 1;
}

static int free_survey(void **state)
{
    free(*state);
    return 0;
}

static void expect_small(double error, const char *what, const Surveyed *job)
{
    if (!(fabs(error) <= allowed))
        fail_msg("%s is off by %.3g at I = %.17g, Ic = %.17g (period %g)", what, error, job->pair.I,
                 job->pair.Ic, job->period);
}

static void nearly_every_point_is_decided(void **state)
{
    const Surveyed *jobs = *state;
    int undecided = 0;
    for (const Surveyed *job = jobs; job < jobs + POINTS; job++) {
        assert_int_equal(job->status, STATUS_OK);
        undecided += job->regime == REGIME_UNDECIDED;
        /* The two sines cannot hold a mean torque above 1, and without one nothing runs. */
        if (job->pair.I > 1) assert_int_not_equal(job->regime, REGIME_REST);
        if (job->pair.I == 0) assert_int_equal(job->regime, REGIME_REST);
    }
    assert_in_range(undecided, 0, POINTS / 200);
}

/* In a period each torque works through 2 pi n, and the two add up to 2 I. */
static void orbits_close_and_dissipate_the_work_of_the_torques(void **state)
{
    const Surveyed *jobs = *state;
    int periodic = 0;
    for (const Surveyed *job = jobs; job < jobs + POINTS; job++) {
        if (job->regime != REGIME_PERIODIC) continue;
        const ReferencePair pair = job->pair;
        const double turn = TWO_PI * job->tumbles;
        double end[4];
        copy_numbers(end, job->state, 4);
        const double dissipated = reference_advance(pair, end, job->period, 0.01);
        end[0] -= turn;
        end[1] -= turn;
        expect_small(largest_gap(end, job->state, 4), "the state after a period", job);
        expect_small(dissipated / (2 * pair.I * turn) - 1, "the power balance", job);
        periodic++;
    }
    assert_in_range(periodic, POINTS / 6, POINTS);
}

/* The multipliers pair up, as those of a Hamiltonian system do, with products exp(-damping period). */
static void no_multiplier_is_below_what_damping_gives(void **state)
{
    const Surveyed *jobs = *state;
    for (const Surveyed *job = jobs; job < jobs + POINTS; job++) {
        if (job->regime != REGIME_PERIODIC) continue;
        const double contraction = exp(-job->pair.damping * job->period);
        expect_small(fmin(square(job->floquet_max) / contraction - 1, 0), "the largest multiplier", job);
    }
}

/* The sum of all four multipliers, by central differences over a period. */
static double monodromy_trace(const Surveyed *job)
{
    const ReferencePair pair = job->pair;
    const double offset = 1e-6;
    double trace = 0;
    for (int i = 0; i < 4; i++)
        for (int side = -1; side <= 1; side += 2) {
            double end[4];
            copy_numbers(end, job->state, 4);
            end[i] += side * offset;
            reference_advance(pair, end, job->period, 0.02);
            trace += side * end[i] / (2 * offset);
        }
    return trace;
}

/* Two multipliers are 1 and D.  The others have the product D, so the trace gives them. */
static void the_largest_multiplier_is_that_of_a_plain_integration(void **state)
{
    const Surveyed *jobs = *state;
    int compared = 0;
    for (const Surveyed *job = jobs; job < jobs + POINTS; job++) {
        if (job->regime != REGIME_PERIODIC || job->period > 15) continue;
        const double contraction = exp(-job->pair.damping * job->period);
        const double half_sum = fabs(monodromy_trace(job) - 1 - contraction) / 2;
        const double discriminant = square(half_sum) - contraction;
        if (fabs(discriminant) < 1e-4) continue; /* a double root magnifies every error */
        const double largest = discriminant < 0 ? sqrt(contraction) : half_sum + sqrt(discriminant);
        expect_small(job->floquet_max - largest, "the largest multiplier", job);
        compared += discriminant > 0;
    }
    assert_in_range(compared, POINTS / 500, POINTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearly_every_point_is_decided),
        cmocka_unit_test(orbits_close_and_dissipate_the_work_of_the_torques),
        cmocka_unit_test(no_multiplier_is_below_what_damping_gives),
        cmocka_unit_test(the_largest_multiplier_is_that_of_a_plain_integration),
    };
    return cmocka_run_group_tests(tests, survey, free_survey);
}
