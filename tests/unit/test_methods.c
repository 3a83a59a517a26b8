/* Every method has the order that it claims, with each of its steppers, on a driven and damped pair. */
#include "models/pair.h"
#include "numerics/rkn12.h"
#include "pair_reference.h"
#include "support.h"

typedef enum { PLAIN, WITH_TANGENT, CARRYING_SINES } Stepping;

static const double start[] = {0.4, -1.1, 1.3, 0.2}, duration = 6;

static double error_after(const System *system, const Method *method, Stepping stepping, Pair pair, int steps)
{
    Arena arena = {0};
    Flow flow;
    double coefficients[PAIR_COEFFICIENTS];
    double end[4];
    double exact[4];
    flow_create(&flow, system, stepping == WITH_TANGENT, &arena);
    assert_false(arena.failed);
    flow_begin(&flow, method, false, 1);
    if (stepping == CARRYING_SINES) flow_carry_sines(&flow, pair.damping > 0);
    pair_coefficients(pair, coefficients);
    flow_load(&flow, 0, coefficients, start, 0);
    flow_set_step(&flow, 0, duration / steps);
    flow_advance(&flow, steps);
    flow_get_state(&flow, 0, 0, end);
    arena_free(&arena);

    copy_numbers(exact, start, 4);
    reference_advance((ReferencePair){pair.I, pair.Ic, pair.k, pair.damping}, exact, duration, 5e-4);
    return largest_gap(end, exact, 4);
}

/* Taken from the last halving of the step that leaves the error well above the reference's own, about 1e-14. */
static double observed_order(const System *system, const Method *method, Stepping stepping, Pair pair)
{
    double order = NAN;
    double coarse = NAN;
    for (int steps = 4; steps <= 1 << 14; steps *= 2) {
        const double fine = error_after(system, method, stepping, pair, steps);
        if (fine < 1e-12) return order;
        order = log2(coarse / fine);
        coarse = fine;
    }
    return NAN;
}

static void check_orders(double damping)
{
    const Pair pair = {.I = 0.3, .Ic = 0.2, .k = 0.4, .damping = damping};
    Study *study = parsed_study("model: pair", (StudyOptions){0});
    for (System *system = &study->system; system->isa >= 0; system->isa--)
        for (const Method *const *method = methods; *method; method++)
            for (Stepping stepping = PLAIN; stepping <= (*method == &rk4 ? CARRYING_SINES : WITH_TANGENT);
                 stepping++) {
                const double order = observed_order(system, *method, stepping, pair);
                print_message("%s, %s, stepping %d: %.2f\n", (*method)->name, isa_names[system->isa], stepping,
                              order);
                assert_true(order > (*method)->order - 0.5);
            }
    study_free(study);
}

static void orders_hold_without_damping(void **state)
{
    (void)state;
    check_orders(0);
}

static void orders_hold_with_damping(void **state)
{
    (void)state;
    check_orders(0.3);
}

/* A force of t^k alone makes each row a rule of quadrature. */
static void expect_quadrature(const Rkn12Row *row, double z, int degree)
{
    for (int k = 0; k <= degree; k++) {
        double change[2] = {0, 0};
        for (int j = 0; j < RKN12_STAGES; j++) {
            change[0] += row->position[j] * pow(RKN12_NODES[j], k);
            change[1] += row->velocity[j] * pow(RKN12_NODES[j], k);
        }
        assert_true(fabs(change[0] - pow(z, k + 2) / ((k + 1) * (k + 2))) < 1e-14);
        assert_true(fabs(change[1] - pow(z, k + 1) / (k + 1)) < 1e-14);
    }
}

static void the_rows_of_rkn12_integrate_powers_of_time(void **state)
{
    (void)state;
    expect_quadrature(&rkn12_tableau.step, 1, 10);
    expect_quadrature(&rkn12_tableau.error, 0, 8);
    for (int k = 1; k < MAX_DEGREE; k++) {
        const Rkn12Row row = rkn12_dense_row(RKN12_DENSE_NODES[k]);
        expect_quadrature(&row, RKN12_DENSE_NODES[k], 10);
    }
    for (int stage = 0; stage < RKN12_STAGES; stage++) {
        double sum = 0;
        for (int j = 0; j < stage; j++) sum += rkn12_tableau.stage[stage][j];
        assert_true(fabs(sum - square(RKN12_NODES[stage]) / 2) < 3e-14);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rows_of_rkn12_integrate_powers_of_time),
        cmocka_unit_test(orders_hold_without_damping),
        cmocka_unit_test(orders_hold_with_damping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
