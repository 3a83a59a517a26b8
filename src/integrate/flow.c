/* Setting a flow up, and choosing its stepper. */
#include "integrate/flow.h"
#include "base/basics.h"
#include "numerics/dop853.h"
#include "numerics/rkn12.h"

DECLARE_KERNELS(FlowKernels, flow_kernels);

static States take_states(const System *system, int tangents, Rows coefficient, Arena *arena)
{
    const int coordinates = system->size * (1 + tangents);
    return (States){.system = system,
                    .size = system->size,
                    .coordinates = coordinates,
                    .coefficient = coefficient,
                    .time = rows_take(arena, system->isa, 1),
                    .q = rows_take(arena, system->isa, coordinates),
                    .v = rows_take(arena, system->isa, coordinates)};
}

void flow_create(Flow *flow, const System *system, int tangents, Arena *arena)
{
    static const FlowKernels *const kernels[] = KERNELS(flow_kernels);
    assert(system->coefficients > DAMPING && "the study is bound to its model");
    const Isa isa = system->isa;
    const int coordinates = system->size * (1 + tangents);
    const Rows coefficient = rows_take(arena, isa, system->coefficients);
    *flow = (Flow){
        .system = system,
        .tangents = tangents,
        .kernels = kernels[isa],
        .now = take_states(system, tangents, coefficient, arena),
        .trial = take_states(system, tangents, coefficient, arena),
        .step = rows_take(arena, isa, 1),
        .time_rounding = rows_take(arena, isa, 1),
        .force = rows_take(arena, isa, coordinates),
        .error = rows_take(arena, isa, ERROR_ESTIMATES),
        .rejected = rows_take(arena, isa, 1),
        .changed = rows_take(arena, isa, 1),
        .stages = rows_take(arena, isa, SPLIT_WEIGHTS * distinct_dampings(system)),
    };
    const ptrdiff_t stride = stage_stride(coordinates) * isa_width(isa);
    double *accelerations = TAKE(arena, double, MAX_TABLEAU *stride);
    for (int stage = 0; accelerations && stage < MAX_TABLEAU; stage++) {
        flow->acceleration[stage] = flow->force;
        flow->acceleration[stage].data = accelerations + stage * stride;
    }
}

static void weigh(const Method *method, Weights *weights)
{
    const Tableau *tableau = method->tableau;
    if (tableau) {
        for (int i = 0; i < tableau->rows; i++) weights->row[i] = nystrom_row(tableau, tableau->a[i]);
        weights->row[method->stages].node = 1; /* exactly, though its weights are rounded */
        if (method != &dop853) return;
        weights->error[FIFTH_ORDER] = nystrom_row(tableau, dop853_fifth_order_error);
        weights->error[THIRD_ORDER] = nystrom_row(tableau, dop853_third_order_error);
        return;
    }
    weights->nystrom = &rkn12_tableau;
    if (!method->splitting) return;
    assert(method->stages <= MAX_STAGES);
    for (int stage = 0; stage < method->stages; stage++) weights->drift[stage] = splitting_drift(method, stage);
    for (int stage = 0; stage <= method->stages; stage++) weights->kick[stage] = splitting_kick(method, stage);
}

static Stepper *choose_stepper(const Flow *flow)
{
    if (flow->method == &rkn12) return flow->kernels->rkn12;
    if (flow->method == &dop853 && !flow->tangents && flow->equations->dop853_trial[0])
        return flow->kernels->inlined_dop853;
    if (flow->method->tableau) return flow->kernels->runge_kutta;
    Stepper *inlined = NULL;
    if (flow->tangents == 0)
        inlined = flow->equations->split;
    else if (flow->tangents <= MOST_INLINED_TANGENTS)
        inlined = flow->equations->split_with_tangents[flow->tangents];
    return inlined ? inlined : flow->kernels->split;
}

void flow_begin(Flow *flow, const Method *method, bool has_drag, int lanes)
{
    assert(lanes >= 1 && lanes <= block_lanes(flow->system->isa));
    assert((method->tableau || !has_drag) && "the other methods need a force of position and time alone");
    if (method != flow->method) weigh(method, &flow->weights);
    flow->equations = kernels_of(flow->system)->equations(flow->system, has_drag);
    flow->method = method;
    flow->estimates_error = false;
    flow->stepper = choose_stepper(flow);
    flow->now.vectors = vector_of_lane(flow->step, lanes - 1) + 1;
    rows_clear(flow->step);
    rows_clear(flow->now.time);
    rows_clear(flow->time_rounding);
    flow->retimed = ~0U;
}

void flow_carry_sines(Flow *flow, bool damped)
{
    const Equations *equations = flow->equations;
    if (flow->method != &rk4 || flow->tangents || !equations->carried_rk4) return;
    flow->stepper =
        !damped && equations->carried_rk4_undamped ? equations->carried_rk4_undamped : equations->carried_rk4;
}

void flow_allow_low_precision(Flow *flow)
{
    if (flow->stepper == flow->equations->split && flow->equations->low_precision_split)
        flow->stepper = flow->equations->low_precision_split;
}

void flow_load_lanes(Flow *flow, int lanes, const double *const *coefficients, const double *const *states)
{
    const States *now = &flow->now;
    lanes_write(now->coefficient, lanes, now->coefficient.count, coefficients, 0);
    lanes_write(now->q, lanes, now->size, states, 0);
    lanes_write(now->v, lanes, now->size, states, now->size);
    for (int lane = 0; lane < lanes; lane++) flow->changed.data[lane] = 1;
    flow->moved |= (1U << now->vectors) - 1;
}

void flow_sample_vector(const Flow *flow, const States *at, int vector, Rows sample)
{
    const States one = states_from(at, vector, 1);
    flow->equations->sample(&one, rows_from(sample, vector));
}

void flow_advance(Flow *flow, int steps)
{
    if (flow->method->splitting && (flow->retimed || flow->moved)) flow->kernels->refresh_splitting(flow);
    flow->stepper(flow, steps);
    flow->kernels->pass_time(flow, steps);
}

bool flow_is_bounded(const Flow *flow, int lane)
{
    bool bounded = true;
    for (int i = 0; i < flow->now.size; i++)
        bounded &= fabs(*cell(flow->now.q, i, lane)) + fabs(*cell(flow->now.v, i, lane)) < LARGEST_STATE;
    return bounded;
}

double flow_rescale_tangent(Flow *flow, int lane)
{
    const States *now = &flow->now;
    double squared = 0;
    for (int i = now->size; i < 2 * now->size; i++)
        squared += square(*cell(now->q, i, lane)) + square(*cell(now->v, i, lane));
    const double length = sqrt(squared);
    for (int i = now->size; i < 2 * now->size; i++) {
        *cell(now->q, i, lane) /= length;
        *cell(now->v, i, lane) /= length;
    }
    flow_mark_moved(flow, lane);
    return log(length);
}
