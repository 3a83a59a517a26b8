/* Settings that a study gives, and that can change none of its results. */
#include "base/basics.h"
#include "study/reader.h"

/* The text that a map stores spells out every default, and must not draw warnings for that. */
static bool is_as_by_default(const Entry *entry)
{
    for (int i = 0; i < entry->item_count; i++) {
        const Item *item = &entry->items[i];
        const char *preset = entry->preset[entry->setting->shape == RANGE ? i : 0];
        if (!item->text || (preset && same_text(item->text, preset))) continue;
        if (!preset || entry->setting->kind == WORD ||
            expression_constant(&item->expression) != read_number(preset, NULL))
            return false;
    }
    return true;
}

/* Something that the study gives, and where. */
typedef struct {
    const Node *node;
    const char *name;
    bool of_start, idle_in_modes;
} Given;

/* What a box leaves out comes from the start. */
static bool has_box(const Section *options)
{
    bool has = false;
    for (int i = 0; i < options->count; i++)
        has |= options->entries[i].setting->kind == BOX && options->entries[i].node;
    return has;
}

static bool measure_reads(const Reader *reader, int which, Given given)
{
    const Measure *measure = reader->study->measures[which].measure;
    if (given.of_start) return measure->kind != IGNORES_START || has_box(&reader->options[which]);
    if (same_text(given.name, "method")) return measure_reads_method(reader->study, measure);
    if (given.idle_in_modes && measure->only_normal_modes) return false;
    return !measure->ignores || index_of(given.name, measure->ignores) < 0;
}

static void warn_unless_read(Reader *reader, Given given)
{
    const Study *study = reader->study;
    Phrase names = {{0}};
    for (int i = 0; i < study->measure_count; i++) {
        const Measure *measure = study->measures[i].measure;
        if (measure_reads(reader, i, given)) return;
        names = phrase("%s%s%s", names.text, i ? " and " : "", measure->name);
    }
    warn_at(reader, given.node, "%s%s has no effect, since %s do%s not read it", given.of_start ? "start." : "",
            given.name, names.text, study->measure_count > 1 ? "" : "es");
}

/* The reason that its model or measure gives, or NULL. */
static const char *why_idle(const Reader *reader, const Section *section, int which)
{
    const Study *study = reader->study;
    const Model *model = study->system.model;
    if (section == &reader->parameters) return model->why_idle ? model->why_idle(&study->system, which) : NULL;
    if (section->entries[which].measure < 0) return NULL;
    const ChosenMeasure *owner = &study->measures[section->entries[which].measure];
    const Settings options = {.values = study->constants, .slot = owner->slots.option};
    return owner->measure->why_idle ? owner->measure->why_idle(options, which) : NULL;
}

static void check_section(Reader *reader, const Section *section)
{
    for (int i = 0; i < section->count; i++) {
        const Entry *entry = &section->entries[i];
        const char *name = entry->setting->name;
        const bool given = entry->axis >= 0 || (entry->node && !is_as_by_default(entry));
        if (!given || entry->in_expression) continue;
        const char *why = why_idle(reader, section, i);
        if (why)
            warn_at(reader, entry->place, "%s has no effect, since %s", name, why);
        else if (entry->measure < 0)
            warn_unless_read(reader, (Given){.node = entry->place,
                                             .name = name,
                                             .of_start = section == &reader->start,
                                             .idle_in_modes = entry->setting->idle_in_modes});
    }
}

/* A branch moves one parameter alone. Only the defaults of a built-in model follow it. */
static void warn_of_parameters_left_behind(Reader *reader, const Section *options)
{
    for (const Entry *vary = options->entries; vary < options->entries + options->count; vary++) {
        if (vary->setting->words_from != PARAMETER_NAMES) continue;
        const char *varied = vary->items->text;
        for (const Entry *other = reader->parameters.entries;
             other < reader->parameters.entries + reader->parameters.count; other++)
            for (int i = 0; i < other->item_count; i++)
                if ((other->node || reader->study->typed) && !same_text(other->setting->name, varied) &&
                    mentions(other->items[i].text, varied))
                    warn_at(reader, other->place,
                            "%s is written in terms of %s, but keeps its first value along the branch%s",
                            other->setting->name, varied,
                            reader->study->typed ? "; define it in `let` to make it follow" : "");
    }
}

void warn_of_unread(Reader *reader)
{
    const Study *study = reader->study;
    for (int i = 0; i < study->measure_count; i++) warn_of_parameters_left_behind(reader, &reader->options[i]);
    check_section(reader, &reader->parameters);
    check_section(reader, &reader->start);
    check_section(reader, &reader->duration);
    check_section(reader, &reader->solver);
    for (int i = 0; i < study->measure_count; i++) check_section(reader, &reader->options[i]);
    const Node *solver = node_child(reader->root, "solver");
    const bool takes_equal_steps = study->method && study->method != &dop853;
    if (study->method != default_method(study) && study_settles_only(study) && takes_equal_steps)
        warn_at(reader, node_child(solver, "method"),
                "method has no effect without a step, since attractors and orbits are then found "
                "under local control");
    else if (study->method != default_method(study) && !study_settles_only(study))
        warn_unless_read(reader, (Given){.node = node_child(solver, "method"), .name = "method"});
    if (study->local_control)
        warn_unless_read(reader, (Given){.node = node_child(solver, "control"), .name = "control"});
}
