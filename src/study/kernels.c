/* Binds what a study has typed: its model and its signals.  Then gets the model's kernels. */
#include "measures/signals.h"
#include "study/reader.h"

static unsigned needs_of_measures(const Study *study)
{
    unsigned needs = 0;
    for (int i = 0; i < study->measure_count; i++) {
        const Measure *measure = study->measures[i].measure;
        needs |= measure->kernels;
        if (measure->observer[0] || (measure->controls_locally && study_gives_step(study)))
            needs |= NEEDS_SAMPLES;
    }
    return needs;
}

static unsigned needs_of_solver(const Study *study)
{
    if (uses_local_control(study)) return NEEDS_LOCAL_CONTROL | (study->method == &dop853 ? 0 : NEEDS_RKN12);
    if (!study->method) return NEEDS_SPLITTING | NEEDS_DOP853 | (study_gives_step(study) ? 0 : NEEDS_RKN12);
    return study->method->splitting ? NEEDS_SPLITTING
           : study->method == &rk4  ? NEEDS_RK4
                                    : NEEDS_DOP853 | NEEDS_RKN12;
}

bool bind_equations(Reader *reader)
{
    Study *study = reader->study;
    Typed *typed = study->typed;
    if (!study->vocabulary) return true;
    Graph *graph = study->vocabulary->graph;
    const unsigned measured = needs_of_measures(study);
    const bool compares = measured & NEEDS_LINEAR && measured & NEEDS_SAMPLES;
    if (typed)
        typed_bind(typed, measured | needs_of_solver(study) | (reader->asked.is_traced ? NEEDS_LINEAR : 0),
                   compares);
    for (ChosenMeasure *chosen = study->measures; chosen < study->measures + study->measure_count; chosen++) {
        Signals *signals = chosen->signals;
        if (!signals) continue;
        for (int i = 0; typed && i < signals->count; i++)
            signals->of[i] = in_terms_of_state(typed, signals->of[i]);
        if (typed && signals->when != NO_TERM) signals->when = in_terms_of_state(typed, signals->when);
        signals_record(signals, graph, chosen->measure->watches_signals);
    }
    if (study->arena.failed) return OUT_OF_MEMORY(reader->error);
    return !graph->failed ||
           REFUSE_AT(node_child(reader->root, "model"), reader->error,
                     "the equations and their derivatives are too large; the limit is about a million terms");
}

bool study_load_kernels(Study *study, const Listener *warnings, Error *error)
{
    return !study->typed || typed_compile(study->typed, study->system.isa, warnings, error);
}

Buffer study_kernel_object(const Study *study)
{
    return study->typed ? study->typed->compiled[study->system.isa].object : (Buffer){0};
}

bool study_adopt_kernels(Study *study, const void *object, size_t size, Error *error)
{
    return !size || typed_adopt(study->typed, study->system.isa, object, size, error);
}
