/* The key `output`: which of the measures' variables the map stores, and in what precision. */
#include "base/basics.h"
#include "study/reader.h"

static bool has_variable(const Measure *measure, const Model *model, const char *name)
{
    const Variable *const lists[] = {model->state, measure->variables};
    for (int list = !measure->shows_state; list < 2; list++)
        for (const Variable *variable = lists[list]; variable->name; variable++)
            if (same_text(variable->name, name)) return true;
    return false;
}

static bool is_measured(const Study *study, const Measure *measure)
{
    for (int i = 0; i < study->measure_count; i++)
        if (same_text(study->measures[i].measure->name, measure->name)) return true;
    return false;
}

static bool refuse_variable(const Reader *reader, const Node *node, const char *const *names)
{
    const Model *model = reader->study->system.model;
    const Phrase advice = suggest(node->text, names);
    for (const char *const *name = names; reader->study->reduction && *name; name++)
        if (strncmp(node->text, *name, strlen(*name)) == 0 && node->text[strlen(*name)] == '_')
            return REFUSE_AT(
                node, reader->error,
                "unknown variable '%.60s' in output, which takes the names before reducing, such as '%s'",
                node->text, *name);
    for (const Measure *const *measure = measures; *measure; measure++)
        if (measure_fits(*measure, model) && !is_measured(reader->study, *measure) &&
            has_variable(*measure, model, node->text))
            return REFUSE_AT(node, reader->error,
                             "the variable '%s' in output comes from %s, which the study does not measure; add "
                             "that measure, or else: %s",
                             node->text, (*measure)->name, advice.text);
    return REFUSE_AT(node, reader->error, "unknown variable '%.60s' in output; %s", node->text, advice.text);
}

/* A coordinate may be named too, though it is stored in any case. */
static bool choose_variable(const Reader *reader, const Node *node, bool *chosen)
{
    const Study *study = reader->study;
    const Layout *layout = &study->measured;
    if (node->kind != NODE_TEXT)
        return REFUSE_AT(node, reader->error,
                         "this is not the name of a variable; write variables: [name, name]");
    const char *names[MAX_OUTPUTS + MAX_NAMES + MAX_AXES + 1] = {0};
    for (int i = 0; i < layout->output_count; i++) names[i] = layout->outputs[i].variable.name;
    int count = layout->output_count;
    for (int i = 0; i < study->grid.rank; i++) {
        const Axis *axis = &study->grid.axes[i];
        names[count++] = axis->name;
        for (int column = 0; column < axis->column_count; column++) names[count++] = axis->columns[column].name;
    }
    const int index = index_of_word(node->text, names);
    if (index < 0) return refuse_variable(reader, node, names);
    if (index < layout->output_count) chosen[index] = true;
    return true;
}

static void warn_of_unstored_measures(Reader *reader, const Node *node)
{
    const Study *study = reader->study;
    const Layout *layout = &study->measured;
    for (const ChosenMeasure *chosen = study->measures; chosen < study->measures + study->measure_count;
         chosen++) {
        bool stored = study->threshold && has_variable(chosen->measure, study->system.model, reader->tested);
        for (int i = 0; i < layout->output_count; i++)
            stored |= has_variable(chosen->measure, study->system.model, layout->outputs[i].variable.name);
        if (!stored)
            warn_at(reader, node,
                    "output keeps no variable of %s, so that measure is computed for the status alone",
                    chosen->measure->name);
    }
}

/* A threshold takes the place of an axis, and so is stored unless the list chooses among its two variables. */
static void keep_threshold(const Study *study, bool *chosen)
{
    const Layout *layout = &study->measured;
    bool is_named = false;
    for (int i = 0; i < layout->output_count; i++)
        is_named |= chosen[i] && is_of_threshold(study, &layout->outputs[i]);
    for (int i = 0; !is_named && i < layout->output_count; i++)
        chosen[i] |= is_of_threshold(study, &layout->outputs[i]);
}

static bool read_variables(Reader *reader, const Node *node)
{
    bool chosen[MAX_OUTPUTS] = {0};
    if (node->kind != NODE_LIST && !choose_variable(reader, node, chosen)) return false;
    for (const Node *item = node->first; item; item = item->next)
        if (!choose_variable(reader, item, chosen)) return false;
    keep_threshold(reader->study, chosen);
    layout_keep_only(&reader->study->measured, chosen);
    warn_of_unstored_measures(reader, node);
    return true;
}

static bool read_precision(Reader *reader, const Node *node)
{
    enum { DOUBLE, SINGLE_PRECISION };
    static const char *const words[] = {[DOUBLE] = "double", [SINGLE_PRECISION] = "single", NULL};
    Layout *layout = &reader->study->measured;
    const int precision = read_word(node, "precision", words, reader->error);
    layout->single_precision = precision == SINGLE_PRECISION;
    for (int i = 0; layout->single_precision && i < layout->output_count; i++) {
        Storage *storage = &layout->outputs[i].variable.storage;
        if (*storage == STORED_DOUBLE) *storage = STORED_FLOAT;
    }
    return precision >= 0;
}

bool read_output(Reader *reader)
{
    static const char *const keys[] = {"variables", "precision", NULL};
    const Node *node = node_child(reader->root, "output");
    if (node && node->kind != NODE_MAP && node->kind != NODE_EMPTY)
        return REFUSE_AT(
            node, reader->error,
            "output says what to store, as in output: {variables: [name, name], precision: single}; "
            "the file is named with -o");
    const Node *variables = node_child(node, "variables");
    const Node *precision = node_child(node, "precision");
    return node_check_keys(node, "output", keys, reader->error) &&
           (!variables || read_variables(reader, variables)) &&
           (!precision || read_precision(reader, precision));
}
