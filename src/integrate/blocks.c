/* Sorts plans into blocks. */
#include "integrate/blocks.h"
#include "base/basics.h"
#include <stdlib.h>

/* Lanes of one block share a stepper, and each lane's bits depend on which.  So all that chooses the stepper
 * makes up the kind, each in bits of its own. */
static int block_kind(const StepPlan *plan)
{
    int method = 0;
    while (methods[method] && methods[method] != plan->method) method++;
    const bool undamped = plan->carries_sines && plan->point->coefficient[DAMPING] == 0;
    const bool lead_in = plan->steps & (plan->stride - 1);
    return method << 14 | plan->low_precision_companion << 13 | plan->stride << 6 | (int)plan->control << 4 |
           plan->carries_sines << 3 | undamped << 2 | lead_in << 1 | plan->point->has_drag;
}

static int in_block_order(const void *left, const void *right)
{
    const StepPlan *a = *(const StepPlan *const *)left;
    const StepPlan *b = *(const StepPlan *const *)right;
    if (a->kind != b->kind) return a->kind - b->kind;
    if (a->steps != b->steps) return a->steps < b->steps ? 1 : -1;
    return (a > b) - (a < b);
}

void plans_sort(StepPlan **plans, int count)
{
    bool in_order = true; /* as they are where all have the same step */
    for (int i = 0; i < count; i++) {
        plans[i]->kind = block_kind(plans[i]);
        in_order = in_order && (i == 0 || in_block_order(&plans[i - 1], &plans[i]) < 0);
    }
    if (!in_order) qsort(plans, (size_t)count, sizeof(StepPlan *), in_block_order);
}

int plans_of_a_kind(StepPlan *const *plans, int count, int most)
{
    int alike = 1;
    while (alike < MIN(count, most) && plans[alike]->kind == plans[0]->kind) alike++;
    return alike;
}

void flow_load_plans(Flow *flow, StepPlan *const *plans, int lanes)
{
    if (plans[0]->carries_sines) flow_carry_sines(flow, plans[0]->point->coefficient[DAMPING] != 0);
    const double *coefficients[MAX_LANES];
    const double *starts[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++) {
        coefficients[lane] = plans[lane]->point->coefficient;
        starts[lane] = plans[lane]->point->start;
    }
    flow_load_lanes(flow, lanes, coefficients, starts);
}
