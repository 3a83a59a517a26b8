/* Gives each variable of a study its dimensions, and its place among a point's results. */
#include "base/basics.h"
#include "study/reader.h"

static int find_dimension(Layout *layout, const char *name, int length)
{
    int i = 0;
    while (i < layout->dimension_count && !same_text(layout->dimensions[i].name, name)) i++;
    assert(i < MAX_DIMENSIONS);
    if (i == layout->dimension_count)
        layout->dimensions[layout->dimension_count++] = (Dimension){.name = name, .length = length};
    return i;
}

/* Returns false if there are too many results. */
static bool add_output(Study *study, const ChosenMeasure *chosen, const Variable *variable, int *slot)
{
    Layout *layout = &study->measured;
    Output output = {.variable = *variable, .slot = layout->result_count};
    int lengths[2] = {1, 1};
    for (; output.rank < 2 && variable->dimension[output.rank]; output.rank++) {
        const char *name = variable->dimension[output.rank];
        lengths[output.rank] =
            same_text(name, "body")
                ? study->system.bodies
                : chosen->measure->extent(&study->system, (Settings){study->constants, chosen->slots.option},
                                          name);
    }
    if (layout->result_count + (double)lengths[0] * lengths[1] > MAX_RESULTS) return false;
    output.length = lengths[0] * lengths[1];
    *slot = output.slot;
    if (!output.length) return true;
    if (layout->output_count == MAX_OUTPUTS) return false;
    for (int i = 0; i < output.rank; i++)
        output.dimension[i] = find_dimension(layout, variable->dimension[i], lengths[i]);
    if (study->carry) output.dimension[output.rank++] = find_dimension(layout, "direction", 2);
    output.variable.units = units_in(study->system.model, variable->units);
    layout->result_count += output.length;
    layout->outputs[layout->output_count++] = output;
    return true;
}

static bool add_measure(Study *study, ChosenMeasure *chosen)
{
    int *slot = chosen->slots.result;
    const Variable *const lists[] = {study->system.model->state, chosen->measure->variables};
    for (int list = !chosen->measure->shows_state; list < 2; list++)
        for (const Variable *variable = lists[list]; variable->name; variable++) {
            assert(slot < chosen->slots.result + MAX_VARIABLES);
            if (!add_output(study, chosen, variable, slot++)) return false;
        }
    return true;
}

void layout_keep_only(Layout *layout, const bool *chosen)
{
    const Layout whole = *layout;
    layout->output_count = 0;
    layout->dimension_count = 0;
    for (int which = 0; which < whole.output_count; which++) {
        Output output = whole.outputs[which];
        if (!chosen[which] && which < whole.output_count - 1) continue;
        for (int i = 0; i < output.rank; i++) {
            const Dimension *dimension = &whole.dimensions[output.dimension[i]];
            output.dimension[i] = find_dimension(layout, dimension->name, dimension->length);
        }
        layout->outputs[layout->output_count++] = output;
    }
    layout->leaves_some_out = layout->output_count < whole.output_count;
}

static bool add_threshold(Study *study)
{
    static const char *const outcomes[] = {
        [THRESHOLD_OK] = "ok", [THRESHOLD_NEVER] = "never", [THRESHOLD_AT_START] = "at_start", NULL};
    static const Variable outcome = {"threshold_status", NULL,
                                     "whether the condition comes to hold along the axis",
                                     .storage = STORED_BYTE, .words = outcomes};
    const Axis *axis = last_axis(study);
    const char *where = node_child(node_child(study->document, "threshold"), "where")->text;
    const Variable value = {
        .name = filled_in(&study->arena, "*_threshold", axis->name),
        .units = axis->units,
        .long_name =
            filled_in(&study->arena, "*", phrase("%.100s at which %.80s", axis->long_name, where).text)};
    return !study->arena.failed && add_output(study, study->measures, &value, &study->threshold->value_slot) &&
           add_output(study, study->measures, &outcome, &study->threshold->outcome_slot);
}

/* By a dimension, or by one of the first `outputs` variables. */
static bool name_is_taken(const Layout *layout, int outputs, const char *name)
{
    bool taken = same_text(name, "work_tile") || same_text(name, "work_checksum");
    for (int i = 0; i < outputs; i++) taken |= same_text(name, layout->outputs[i].variable.name);
    for (int i = 0; i < layout->dimension_count; i++) taken |= same_text(name, layout->dimensions[i].name);
    return taken;
}

/* Users choose the names of coordinates, signals and axes. */
bool check_names(const Reader *reader, const Layout *layout)
{
    const Study *study = reader->study;
    for (int i = 0; i < layout->output_count; i++)
        if (name_is_taken(layout, i, layout->outputs[i].variable.name))
            return REFUSE_AT(
                node_child(reader->root, "measure"), reader->error,
                "two things in the map would be called '%s'; rename the coordinate or the expression "
                "that gives one of them",
                layout->outputs[i].variable.name);
    for (int i = 0; i < study->name_count + study->grid.rank; i++) {
        const int dimension = i - study->name_count;
        const Axis *axis = dimension < 0 ? study->named[i] : &study->grid.axes[dimension];
        const int named = index_of(axis->name, reader->names);
        const bool is_also_column = axis->column_count && named >= 0 && named < study->name_count;
        const bool is_kept_for_work = study->reduction && same_text(axis->name, "work_part");
        if (name_is_taken(layout, layout->output_count, axis->name) || is_also_column || is_kept_for_work)
            return REFUSE_AT(
                dimension < 0 ? reader->name_nodes[i] : reader->axis_nodes[dimension], reader->error,
                "'%s' is already a variable or dimension of this map; give the axis another name", axis->name);
    }
    return true;
}

bool lay_out_map(Reader *reader)
{
    const Variable step_error = {.name = "step_error",
                                 .units = "1",
                                 .long_name =
                                     reader->study->local_control
                                         ? "largest change of the final state at a hundredth of the tolerance"
                                         : "largest change of the final state when the step is halved"};
    static const Variable status = {"status", NULL, "outcome at this point", .storage = STORED_BYTE,
                                    .words = status_names};
    Study *study = reader->study;
    int status_slot = 0;
    bool fits = true;
    study->measured.directions = study->carry ? 2 : 1;
    for (int i = 0; i < study->measure_count; i++) fits = fits && add_measure(study, &study->measures[i]);
    if (study->verify) fits = fits && add_output(study, study->measures, &step_error, &study->step_error_slot);
    if (study->threshold) fits = fits && add_threshold(study);
    if (!fits || !add_output(study, study->measures, &status, &status_slot))
        return REFUSE_AT(node_child(reader->root, "measure"), reader->error,
                         "the lists of one point are too long; the limit is %.0f values in %d variables",
                         MAX_RESULTS, MAX_OUTPUTS);
    return check_names(reader, &study->measured);
}
