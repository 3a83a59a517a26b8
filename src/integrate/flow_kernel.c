/* Fixed steps for any system and any number of tangents; they call the model once a stage. */
#include "integrate/local_control.h"
#include "integrate/stages.h"

extern const LocalMethod KERNEL(local_rkn12);

static void runge_kutta_steps(Flow *flow, int count)
{
    const int stages = flow->method->stages;
    Steps steps = {.flow = flow, .from = &flow->now, .step = flow->step, .end = flow->now.vectors};
    States start = flow->now;
    for (; steps.steps_done < count; steps.steps_done++) {
        accelerate(flow, &start, flow->acceleration[0]);
        find_stages(&steps, 1, stages - 1);
        combine_stages(&steps, stages, &flow->now);
        drop_unused_positions(flow, &flow->now);
        start.time = flow->trial.time; /* the flow's own time moves only after the last step */
    }
}

/* For what is kept of the state, where the task has set that. */
static void take_where_changed(Flow *flow, Rows fresh, Rows kept)
{
    for (int vector = 0; vector < BLOCK_VECTORS; vector++) {
        if (!(flow->moved >> vector & 1)) continue;
        real *changed = vector_in(flow->changed, vector);
        real *own = vector_in(kept, vector);
        for (int i = 0; i < flow->now.coordinates; i++)
            own[i] = pick(*changed != 0, vector_in(fresh, vector)[i], own[i]);
        *changed = splat(0);
    }
    flow->moved = 0;
}

/* Trial steps read the flow's own time, which flow_advance() then moves on from where it began. */
static void repeat_trial(Flow *flow, int steps, TrialStepper *take_trial_step)
{
    real began[BLOCK_VECTORS];
    const int vectors = flow->now.vectors;
    for (int vector = 0; vector < vectors; vector++) began[vector] = *vector_in(flow->now.time, vector);
    for (int step = 1; step <= steps; step++) {
        take_trial_step(flow);
        for (int vector = 0; vector < vectors; vector++) {
            const real h = *vector_in(flow->step, vector);
            *vector_in(flow->now.time, vector) =
                step < steps ? began[vector] + (double)step * h : began[vector];
            for (int i = 0; i < flow->now.coordinates; i++) {
                real *q = vector_in(flow->now.q, vector) + i;
                real *v = vector_in(flow->now.v, vector) + i;
                *q = pick(h != 0, vector_in(flow->trial.q, vector)[i], *q);
                *v = pick(h != 0, vector_in(flow->trial.v, vector)[i], *v);
            }
        }
    }
}

/* The acceleration at the end of a step serves again at the start of the next. */
static void dop853_step(Flow *flow)
{
    flow->equations->dop853_trial[0](flow);
    drop_unused_positions(flow, &flow->trial);
    for (int vector = 0; vector < flow->now.vectors; vector++) {
        const mask moves = *vector_in(flow->step, vector) != 0;
        real *first = vector_in(flow->acceleration[0], vector);
        const real *last = vector_in(flow->acceleration[DOP853_STAGES], vector);
        for (int i = 0; i < flow->now.size; i++) first[i] = pick(moves, last[i], first[i]);
    }
}

static void inlined_dop853_steps(Flow *flow, int steps)
{
    if (flow->moved) {
        accelerate(flow, &flow->now, flow->acceleration[1]);
        take_where_changed(flow, flow->acceleration[1], flow->acceleration[0]);
    }
    repeat_trial(flow, steps, dop853_step);
}

static void rkn12_steps(Flow *flow, int steps)
{
    repeat_trial(flow, steps, KERNEL(local_rkn12).take_trial_step);
}

/* Time drifts with the positions; `elapsed` is where it then stands, in steps. */
static void kick_and_drift(Flow *flow, int stage, double elapsed)
{
    const States *now = &flow->now;
    const int dampings = distinct_dampings(flow->system);
    for (int vector = 0; vector < now->vectors; vector++) {
        const real *weight = vector_in(flow->stages, vector);
        const real *force = vector_in(flow->force, vector);
        real *q = vector_in(now->q, vector);
        real *v = vector_in(now->v, vector);
        *vector_in(flow->trial.time, vector) =
            *vector_in(now->time, vector) + elapsed * *vector_in(flow->step, vector);
        for (int own = 0; own < dampings; own++, weight += SPLIT_WEIGHTS) {
            const real kick = weight[FIRST_KICK + STAGE_ITEMS * stage];
            const real drift = weight[STAGE_DRIFT + STAGE_ITEMS * stage];
            for (int i = own; i < now->coordinates; i += dampings) {
                const real rate = v[i] + kick * force[i];
                v[i] = rate;
                q[i] += drift * rate;
            }
        }
    }
}

static void split_steps(Flow *flow, int steps)
{
    const int stages = flow->method->stages;
    const int last_kick = STAGE_KICK + STAGE_ITEMS * (stages - 1);
    const bool ends_with_kick = flow->weights.kick[0] != 0;
    const int dampings = distinct_dampings(flow->system);
    States drifted = flow->now;
    drifted.time = flow->trial.time;
    for (int step = 0; step < steps; step++) {
        double elapsed = step;
        for (int stage = 0; stage < stages; stage++) {
            elapsed += flow->weights.drift[stage];
            kick_and_drift(flow, stage, elapsed);
            if (ends_with_kick || stage + 1 < stages) flow->equations->force(&drifted, flow->force);
        }
        for (int vector = 0; vector < drifted.vectors; vector++) {
            const real *weight = vector_in(flow->stages, vector);
            const real *force = vector_in(flow->force, vector);
            real *v = vector_in(drifted.v, vector);
            for (int own = 0; own < dampings; own++, weight += SPLIT_WEIGHTS)
                for (int i = own; i < drifted.coordinates; i += dampings)
                    v[i] = weight[STEP_DECAY] * (v[i] + weight[last_kick] * force[i]);
        }
    }
}

/* (1 - exp(-x)) / x, by a series and three doublings; good for |x| < 3. */
INLINE real mean_decay(real x)
{
    real y = x * 0.125;
    real mean = splat(1);
#pragma GCC unroll 12
    for (int term = 12; term > 1; term--) mean = 1 - y * (1.0 / term) * mean;
    EACH(doubling, 3) {
        mean *= 1 - 0.5 * y * mean;
        y *= 2;
    }
    return mean;
}

/* Damping is solved exactly: within a step the steppers hold v exp(damping t), which only kicks change. */
static void weigh_stages(Flow *flow, int vector, int own)
{
    const real h = *vector_in(flow->step, vector);
    const real damping = vector_in(flow->now.coefficient, vector)[place_of_damping(flow->system, own)];
    const bool damped = any(damping != 0);
    real *weight = vector_in(flow->stages, vector) + (ptrdiff_t)SPLIT_WEIGHTS * own;
    real decay = splat(1);
    weight[FIRST_KICK] = h * flow->weights.kick[0];
    for (int stage = 0; stage < flow->method->stages; stage++) {
        real drift = h * flow->weights.drift[stage];
        real kick = h * flow->weights.kick[stage + 1];
        if (damped) {
            drift *= decay * mean_decay(damping * drift);
            decay -= damping * drift;
            kick /= decay;
        }
        weight[STAGE_DRIFT + STAGE_ITEMS * stage] = drift;
        weight[STAGE_KICK + STAGE_ITEMS * stage] = kick;
    }
    weight[STEP_DECAY] = decay;
}

/* Brings the weights and the kept force up to date, where a step or a state was set. */
static void refresh_splitting(Flow *flow)
{
    const Rows fresh_force = flow->trial.v;
    if (flow->moved) {
        flow->equations->force(&flow->now, fresh_force);
        take_where_changed(flow, fresh_force, flow->force);
    }
    for (int vector = 0; vector < flow->now.vectors; vector++)
        for (int own = 0; flow->retimed >> vector & 1 && own < distinct_dampings(flow->system); own++)
            weigh_stages(flow, vector, own);
    flow->retimed = 0;
}

/* Kahan's compensated sum. */
static void pass_time(Flow *flow, int steps)
{
    for (int vector = 0; vector < flow->now.vectors; vector++) {
        const real h = *vector_in(flow->step, vector);
        real *time = vector_in(flow->now.time, vector);
        real *lost = vector_in(flow->time_rounding, vector);
        const real interval = (double)steps * h + *lost;
        const real later = pick(h != 0, *time + interval, *time);
        *lost = interval - (later - *time);
        *time = later;
    }
}

const FlowKernels KERNEL(flow_kernels) = {.runge_kutta = runge_kutta_steps,
                                          .inlined_dop853 = inlined_dop853_steps,
                                          .rkn12 = rkn12_steps,
                                          .split = split_steps,
                                          .refresh_splitting = refresh_splitting,
                                          .pass_time = pass_time};
