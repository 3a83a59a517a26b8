/* Writes a study out twice: in full as YAML, and reduced to what decides its numbers. */
#include "base/basics.h"
#include "base/version.h"
#include "measures/signals.h"
#include "study/reader.h"

typedef struct {
    const Study *study;
    Text yaml, identity;
    Text values; /* of the axes; they end the identity */
} Writer;

/* Other YAML readers take 1e-06 for text unless it has a point. */
static void add_number(Text *text, const char *before, double value)
{
    const Phrase digits = exact_number(value);
    const char *exponent = strchr(digits.text, 'e');
    if (exponent && !strchr(digits.text, '.'))
        text_add(text, "%s%.*s.0%s", before, (int)(exponent - digits.text), digits.text, exponent);
    else
        text_add(text, "%s%s", before, digits.text);
}

static void write_item(Text *yaml, const Setting *setting, const Item *item)
{
    char *end = NULL;
    read_number(item->text, &end);
    if (setting->kind == WORD)
        text_add(yaml, setting->words_from ? "\"%s\"" : "%s", item->text);
    else if (setting->kind == WHOLE || (!*end && !item->expression.axes))
        add_number(yaml, "", expression_constant(&item->expression));
    else
        text_add_quoted(yaml, item->text);
}

/* For the kinds whose value is not in items.  The slot holds a set of words whole. */
static void write_as_given(Writer *writer, const Entry *entry, const char *indent)
{
    const Signals *signals = writer->study->measures[entry->measure].signals;
    text_add(&writer->identity, "\n%s=%a", entry->setting->name, writer->study->constants[entry->slot]);
    if (!entry->node) return;
    text_add(&writer->yaml, "%s%s:", indent, entry->setting->name);
    write_node(&writer->yaml, entry->node, (int)strlen(indent) + 2);
    for (int i = 0; i < entry->item_count; i++) {
        text_add(&writer->identity, ",");
        expression_fingerprint(&entry->items[i].expression, &writer->identity);
    }
    if (!signals) return;
    const bool is_single = entry->setting->kind == SIGNAL;
    for (int i = 0; !is_single && i < signals->count; i++)
        text_add(&writer->identity, " %s", signals->names[i]);
    const Terms terms = {.terms = is_single ? &signals->when : signals->of,
                         .count = is_single ? 1 : signals->count};
    graph_fingerprint(writer->study->vocabulary->graph, terms, &writer->identity);
}

static void write_entry(Writer *writer, const Entry *entry, const char *indent)
{
    const Setting *setting = entry->setting;
    if (setting->kind > WORD) {
        write_as_given(writer, entry, indent);
        return;
    }
    int present = 0;
    text_add(&writer->identity, "\n%s=", setting->name);
    for (int i = 0; i < entry->count; i++) {
        const Item *item = &entry->items[entry->item_count > 1 ? i : 0];
        present += item->text != NULL;
        expression_fingerprint(&item->expression, &writer->identity);
        text_add(&writer->identity, "%s,", setting->kind == WORD ? item->text : "");
    }
    if (!present || entry->axis >= 0 || (setting->is_recent && !entry->node)) return;
    const bool by_body = present < entry->count;
    const bool listed = entry->item_count > 1;
    text_add(&writer->yaml, "%s", indent);
    write_key(&writer->yaml, setting->name);
    text_add(&writer->yaml, " %s", by_body ? "{" : listed ? "[" : "");
    for (int i = 0, written = 0; i < entry->item_count; i++) {
        if (!entry->items[i].text) continue;
        if (written++) text_add(&writer->yaml, ", ");
        if (by_body) text_add(&writer->yaml, "%d: ", i + 1);
        write_item(&writer->yaml, setting, &entry->items[i]);
    }
    text_add(&writer->yaml, "%s\n", by_body ? "}" : listed ? "]" : "");
}

static void write_section(Writer *writer, const Section *section, const char *indent)
{
    text_add(&writer->yaml, "%s%s:\n", indent + 2, section->name);
    text_add(&writer->identity, "\n%s:", section->name);
    for (int i = 0; i < section->count; i++) write_entry(writer, &section->entries[i], indent);
}

/* A walk along the last axis makes each result depend on all of its values. */
static Text *values_of_axis(Writer *writer, const Axis *axis)
{
    const Study *study = writer->study;
    return axis == last_axis(study) && study_walks(study) ? &writer->identity : &writer->values;
}

static void write_column(Writer *writer, const Axis *axis, const Axis *column)
{
    Text *yaml = &writer->yaml;
    text_add(&writer->identity, "\ncolumn %s %d", column->name, column->in_degrees);
    text_add(values_of_axis(writer, axis), " %d %u %a %a", column->spacing, column->checksum,
             column->law[0] + 0.0, column->law[1] + 0.0);
    text_add(yaml, "      ");
    write_key(yaml, column->name);
    if (axis->is_stored) {
        text_add(yaml, " %u\n", column->checksum);
    } else if (column->spacing == SPACING_LIST) {
        for (int64_t i = 0; i < column->count; i++) add_number(yaml, i ? ", " : " [", column->values[i]);
        text_add(yaml, "]\n");
    } else {
        add_number(yaml, column->spacing == SPACING_NORMAL ? " {normal: [" : " {uniform: [", column->law[0]);
        add_number(yaml, ", ", column->law[1]);
        text_add(yaml, "]}\n");
    }
}

static void write_cases(Writer *writer, const Axis *axis)
{
    Text *yaml = &writer->yaml;
    const bool is_drawn = axis->columns->spacing != SPACING_LIST;
    text_add(&writer->identity, "\ncases %s", axis->name);
    text_add(values_of_axis(writer, axis), "\n%lld %lld", (long long)axis->count, (long long)axis->seed);
    text_add(yaml, "  ");
    write_key(yaml, axis->name);
    if (is_drawn || axis->is_stored) text_add(yaml, "\n    count: %lld", (long long)axis->count);
    if (is_drawn) text_add(yaml, "\n    seed: %lld", (long long)axis->seed);
    text_add(yaml, "\n    %s:\n", is_drawn ? "draw" : axis->is_stored ? "stored" : "table");
    for (int i = 0; i < axis->column_count; i++) write_column(writer, axis, &axis->columns[i]);
    for (int i = 0; i < axis->column_count; i++) {
        text_add(yaml, i ? ", " : "    units: {");
        write_key(yaml, axis->columns[i].name);
        text_add(yaml, " ");
        text_add_quoted(yaml, axis->columns[i].units);
    }
    text_add(yaml, "}\n    long_name: ");
    text_add_quoted(yaml, axis->long_name);
    text_add(yaml, "\n");
}

static void write_threshold(Writer *writer, const Reader *reader)
{
    const Study *study = writer->study;
    const Threshold *threshold = study->threshold;
    const Entry *options = reader->threshold.entries;
    text_add(&writer->yaml, "threshold:\n  along: \"%s\"\n  where: ", last_axis(study)->name);
    text_add_quoted(&writer->yaml, node_child(node_child(reader->root, "threshold"), "where")->text);
    text_add(&writer->yaml, "\n");
    text_add(&writer->identity, "\nthreshold %d %d %a %a %a ", threshold->tested, threshold->comparison,
             study->constants[threshold->option[THRESHOLD_LEVEL]], threshold->unit[0], threshold->unit[1]);
    expression_fingerprint(&options[THRESHOLD_LEVEL].items->expression, &writer->identity);
    write_entry(writer, &options[THRESHOLD_WITHIN], "  ");
}

static void write_axis(Writer *writer, const Axis *axis)
{
    Text *yaml = &writer->yaml;
    Text *values = values_of_axis(writer, axis);
    text_add(&writer->identity, "\naxis %s %d", axis->name, axis->in_degrees);
    text_add(values, "\n%d %lld %a %a %a", axis->spacing, (long long)axis->count, axis->from + 0.0,
             axis->to + 0.0, axis->step);
    text_add(yaml, "  %s: {", axis->name);
    if (axis->spacing == SPACING_LIST) {
        for (int64_t i = 0; i < axis->count; i++) {
            add_number(yaml, i ? ", " : "values: [", axis->values[i]);
            text_add(values, " %a", axis->values[i] + 0.0);
        }
        text_add(yaml, "]");
    } else {
        add_number(yaml, "from: ", axis->from);
        add_number(yaml, ", to: ", axis->spacing == SPACING_STEP ? axis->given_to : axis->to);
        if (axis->spacing == SPACING_STEP)
            add_number(yaml, ", step: ", axis->step);
        else
            text_add(yaml, ", count: %lld%s", (long long)axis->count,
                     axis->spacing == SPACING_LOG ? ", scale: log" : "");
    }
    text_add(yaml, ", units: ");
    text_add_quoted(yaml, axis->units);
    text_add(yaml, ", long_name: ");
    text_add_quoted(yaml, axis->long_name);
    text_add(yaml, "}\n");
}

/* Left out where it asks for nothing, since a work file's seal depends on the text. */
static void write_output(Writer *writer, const Layout *layout)
{
    if (!layout->leaves_some_out && !layout->single_precision) return;
    Text *const texts[] = {&writer->yaml, &writer->identity};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        text_add(texts[i], "output:\n  precision: %s\n", layout->single_precision ? "single" : "double");
        if (!layout->leaves_some_out) continue;
        for (int which = 0; which < layout->output_count; which++)
            text_add(texts[i], "%s%s", which ? ", " : "  variables: [", layout->outputs[which].variable.name);
        text_add(texts[i], "]\n");
    }
}

bool write_text_and_identity(Reader *reader)
{
    Study *study = reader->study;
    const Grid *grid = &study->grid;
    Writer writer = {.study = study};
    Text *yaml = &writer.yaml;
    text_add(yaml, "format: %d\ntitle: ", STUDY_FORMAT);
    text_add_quoted(yaml, study->title);
    text_add(yaml, "\nmodel:");
    if (study->typed) {
        write_typed_model(reader, yaml, &writer.identity);
    } else {
        text_add(yaml, " %s\n", study->system.model->name);
        text_add(&writer.identity, "%s", study->system.model->name);
    }
    if (grid->rank) text_add(yaml, "axes:\n");
    text_add(&writer.identity, " %s %d %d", method_name(study), study->verify, study->carry);
    for (int i = 0; i < grid->rank; i++)
        (grid->axes[i].column_count ? write_cases : write_axis)(&writer, &grid->axes[i]);
    write_section(&writer, &reader->parameters, "  ");
    write_section(&writer, &reader->start, "  ");
    write_entry(&writer, reader->duration.entries, "");
    write_section(&writer, &reader->solver, "  ");
    text_add(yaml, "  method: %s\n  verify: %s\n", method_name(study), study->verify ? "true" : "false");
    if (study->local_control) { /* the default is left out, since a work file's seal depends on the text */
        text_add(yaml, "  control: local\n");
        text_add(&writer.identity, "\ncontrol=local");
    }
    if (study->carry) text_add(yaml, "carry: %s\n", grid->axes[grid->rank - 1].name);
    if (study->reduction) {
        text_add(yaml, "reduce: \"%s\"\n", last_axis(study)->name);
        text_add(&writer.identity, "\nreduce");
    }
    if (study->threshold) write_threshold(&writer, reader);
    if (study->measure_count) text_add(yaml, "measure:\n");
    for (int i = 0; i < study->measure_count; i++) write_section(&writer, &reader->options[i], "    ");
    write_output(&writer, &study->measured);

    study->text = arena_copy(&study->arena, text_of(yaml), yaml->length);
    study->kinship = arena_copy(&study->arena, text_of(&writer.identity), writer.identity.length);
    text_add(&writer.identity, "\nvalues%s", text_of(&writer.values));
    study->identity = arena_copy(&study->arena, text_of(&writer.identity), writer.identity.length);
    const bool failed = study->arena.failed || yaml->failed || writer.identity.failed || writer.values.failed;
    text_free(&writer.values);
    text_free(yaml);
    text_free(&writer.identity);
    return !failed || OUT_OF_MEMORY(reader->error);
}
