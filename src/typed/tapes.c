/* Derives the functions that a study needs from the solved equations, and records them. */
#include "base/basics.h"
#include "typed/internal.h"
#include <stdatomic.h>

static void record(Typed *typed, Function function, const Term *terms, int count)
{
    typed->function[function] =
        tape_record(typed->graph, (Terms){.terms = terms, .count = count}, on_state(typed, &typed->hoisted));
}

Term in_terms_of_state(Typed *typed, Term term)
{
    Assignment solution = assignment_of_all(NO_TERM);
    for (int i = 0; i < typed->size; i++) solution.motion[order_of_coordinate(typed, i)][i] = typed->highest[i];
    substitute(typed->graph, ONE_TERM(term), &solution, &term);
    return term;
}

static Term one_if_velocity(const void *context, Graph *graph, Input input, Term self)
{
    (void)context;
    (void)graph;
    (void)self;
    return input.source == FROM_MOTION + 1 ? ONE : ZERO;
}

/* Splitting needs accelerations of the form f(q, t) - damping q', with one damping for all.  That may hold by
 * the form of the equations, or only at some points.  Returns the first coordinate's damping. */
static Term examine_damping(Typed *typed)
{
    Graph *graph = typed->graph;
    const int n = typed->size;
    Term matrix[MAX_COORDINATES * MAX_COORDINATES] = {ZERO};
    if (typed->second_order < n) return ZERO;
    for (int i = 0; i < n; i++)
        if (!graph_is_affine(graph, typed->highest[i], (Rule){.of_input = one_if_velocity})) return ZERO;
    bool is_uniform = true;
    for (int j = 0; j < n; j++) {
        Term *column = matrix + (ptrdiff_t)j * n;
        graph_partials(graph, per_coordinate(typed, typed->highest), graph_motion(graph, j, 1), column);
        for (int i = 0; i < n; i++) {
            if (!term_is_constant(graph, column[i])) return ZERO;
            is_uniform &= column[i] == (i == j ? matrix[0] : ZERO);
        }
    }
    typed->may_split = true;
    typed->always_splits = is_uniform;
    if (!is_uniform)
        typed->damping = tape_record(graph, (Terms){.terms = matrix, .count = n * n}, (TapeOptions){0});
    return graph_negate(graph, matrix[0]);
}

static void find_tangent(Typed *typed, Term *tangent)
{
    Assignment rates = assignment_of_all(ZERO);
    for (int i = 0; i < typed->size; i++)
        for (int order = 0; order < order_of_coordinate(typed, i); order++)
            rates.motion[order][i] = graph_input(typed->graph, FROM_TANGENT + order, i);
    derive_solution(typed, &rates, tangent);
}

static void record_forces(Typed *typed, const Term *tangent)
{
    const bool has_tangents = typed->needs & NEEDS_TANGENTS;
    if (!typed->always_splits) {
        record(typed, FULL_FORCE, typed->highest, typed->size);
        if (has_tangents) record(typed, FULL_TANGENT, tangent, typed->size);
    }
    if (!typed->may_split) return;
    Term terms[MAX_COORDINATES];
    Assignment at_rest = assignment_of_all(NO_TERM);
    for (int i = 0; i < typed->size; i++) {
        at_rest.motion[1][i] = ZERO;
        at_rest.tangent[1][i] = ZERO;
    }
    substitute(typed->graph, per_coordinate(typed, typed->highest), &at_rest, terms);
    record(typed, FREE_FORCE, terms, typed->size);
    if (!has_tangents) return;
    substitute(typed->graph, per_coordinate(typed, tangent), &at_rest, terms);
    record(typed, FREE_TANGENT, terms, typed->size);
}

/* Each coordinate, counted from its origin, and three derivatives.  `next` is the rate of its highest
 * derivative. */
static void record_sample(Typed *typed, Function function, const Term *origin, const Assignment *rates,
                          const Term *next)
{
    Graph *graph = typed->graph;
    const int n = typed->size;
    Term sample[SAMPLE_PARTS * MAX_COORDINATES];
    for (int i = 0; i < n; i++) {
        const int order = order_of_coordinate(typed, i);
        sample[i] = graph_add(graph, origin[i], graph_motion(graph, i, 0));
        for (int part = 1; part <= order; part++) sample[part * n + i] = rates->motion[part - 1][i];
        sample[(order + 1) * n + i] = next[i];
    }
    const int first = typed->second_order;
    derive(graph, (Terms){.terms = next + first, .count = n - first}, rates,
           sample + (ptrdiff_t)JERK * n + first);
    record(typed, function, sample, SAMPLE_PARTS * n);
}

static void record_true_sample(Typed *typed)
{
    const Assignment rates = motion_rates(typed);
    Term next[MAX_COORDINATES];
    derive_solution(typed, &rates, next);
    record_sample(typed, SAMPLE, (const Term[MAX_COORDINATES]){ZERO}, &rates, next);
}

/* y' = F(x0, t) + dF/dx(x0, t) y, for the deviation y = x - x0. */
static void record_linear_model(Typed *typed, const Term *tangent)
{
    Graph *graph = typed->graph;
    Assignment at_about = assignment_of_all(NO_TERM);
    Assignment as_motion = assignment_of_all(NO_TERM);
    Assignment rates = motion_rates(typed);
    for (int i = 0; i < typed->size; i++) {
        at_about.motion[0][i] = typed->about[i];
        at_about.motion[1][i] = ZERO;
        for (int order = 0; order < 2; order++) as_motion.tangent[order][i] = graph_motion(graph, i, order);
    }
    Term drive[MAX_COORDINATES];
    Term response[MAX_COORDINATES];
    Term force[MAX_COORDINATES];
    substitute(graph, per_coordinate(typed, typed->highest), &at_about, drive);
    substitute(graph, per_coordinate(typed, tangent), &at_about, response);
    substitute(graph, per_coordinate(typed, response), &as_motion, force);
    typed->is_autonomous_linear = true;
    for (int i = 0; i < typed->size; i++) {
        force[i] = graph_add(graph, drive[i], force[i]);
        rates.motion[order_of_coordinate(typed, i) - 1][i] = force[i];
        typed->is_autonomous_linear &= !term_uses(graph, force[i], USES(FROM_TIME));
        typed->linear_is_driven |= term_uses(graph, response[i], USES(FROM_TIME));
    }
    Term next[MAX_COORDINATES];
    derive(graph, per_coordinate(typed, force), &rates, next);
    record(typed, LINEAR_FORCE, force, typed->size);
    record(typed, LINEAR_TANGENT, response, typed->size);
    record_sample(typed, LINEAR_SAMPLE, typed->about, &rates, next);
}

/* Each part with two derivatives, and last the size of their sum.  This tape reads a sample. */
static void record_parts(Typed *typed)
{
    Graph *graph = typed->graph;
    Term jets[3 * MAX_PARTS + 1];
    Term size = ZERO;
    int count = 0;
    for (int part = 0; part < typed->part_count; part++, count += 3) {
        jets[count] = in_terms_of_state(typed, typed->parts[part]);
        jets[count + 1] = graph_rate(graph, jets[count]);
        jets[count + 2] = graph_rate(graph, jets[count + 1]);
        size = graph_add(graph, size, graph_size(graph, jets[count]));
    }
    jets[count++] = size;
    typed->function[PART_JETS] =
        tape_record(graph, (Terms){.terms = jets, .count = count}, (TapeOptions){.hoisted = &typed->hoisted});
}

/* For normal modes: the potential's gradient, its Hessian, and the mass matrix. */
static void record_wells(Typed *typed)
{
    Graph *graph = typed->graph;
    const int n = typed->size;
    Term terms[MAX_COORDINATES * (1 + 2 * MAX_COORDINATES)];
    for (int i = 0; i < n; i++) terms[i] = graph_partial(graph, typed->potential, graph_motion(graph, i, 0));
    for (int j = 0; j < n; j++) {
        graph_partials(graph, per_coordinate(typed, terms), graph_motion(graph, j, 0),
                       terms + n + (ptrdiff_t)j * n);
        for (int i = 0; i < n; i++) terms[n + n * n + j * n + i] = typed->mass[j][i];
    }
    typed->wells = tape_record(graph, (Terms){.terms = terms, .count = n + 2 * n * n}, on_state(typed, NULL));
}

void typed_bind(Typed *typed, unsigned needs, bool measures_linear)
{
    Graph *graph = typed->graph;
    Hoisted *hoisted = &typed->hoisted;
    static atomic_ullong models_bound;
    typed->serial = ++models_bound;
    typed->needs = needs;
    typed->measures_linear = measures_linear;
    solve_equations(typed);
    if (graph->failed) return;

    /* The first coefficients are filled in last, so that no tape takes one of them for a constant of its own.
     */
    hoisted->count = ABOUT + typed->size;
    Term tangent[MAX_COORDINATES] = {ZERO};
    if (needs & (NEEDS_TANGENTS | NEEDS_LINEAR)) find_tangent(typed, tangent);
    const Term damping = examine_damping(typed);
    record_forces(typed, tangent);
    const Term drive_rate = record_survey(typed);
    if (needs & NEEDS_SAMPLES) record_true_sample(typed);
    if (needs & NEEDS_SHARES) record_parts(typed);
    typed->first_linear_constant = hoisted->count;
    if (needs & NEEDS_LINEAR) record_linear_model(typed, tangent);
    hoisted->terms[DAMPING] = damping;
    hoisted->terms[DRIVE_PERIOD] = typed->drive_period == NO_TERM ? ZERO : typed->drive_period;
    hoisted->terms[DRIVE_RATE] = drive_rate;
    memcpy(hoisted->terms + ABOUT, typed->about, sizeof(Term) * (size_t)typed->size);
    typed->constants =
        tape_record(graph, (Terms){.terms = hoisted->terms, .count = hoisted->count}, (TapeOptions){0});

    if (model_has(&typed->model, HAS_NORMAL_MODES)) record_wells(typed);
    if (typed->kinetic == NO_TERM) return;
    const Term energy = graph_add(graph, typed->kinetic, typed->potential);
    typed->energy = tape_record(graph, ONE_TERM(energy), on_state(typed, NULL));
}
