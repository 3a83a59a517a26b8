/* Matches the keys of parameters, start, duration, solver and options with their descriptors and the axes. */
#include "base/basics.h"
#include "study/reader.h"
#include "system/names.h"

const Setting duration_setting[] = {{"duration", TIME_UNITS, "length of the run", .bound = POSITIVE}, {0}};

const Setting solver_settings[] = {
    [SOLVER_STEP] = {"step", TIME_UNITS, "the time step", .bound = POSITIVE, .rival = "tolerance"},
    [SOLVER_TOLERANCE] = {"tolerance", "1", "the error allowed in the state, over the run or in one step",
                          .preset = {"1e-6"}, .bound = POSITIVE, .rival = "step"},
    {0},
};

static const Setting threshold_settings[] = {
    [THRESHOLD_LEVEL] = {"level", "1", "the value in the condition"},
    [THRESHOLD_WITHIN] = {"within", "1", "how closely the threshold is found", .bound = POSITIVE},
    {0},
};

static bool bind_axis(Reader *reader, Entry *entry)
{
    const Setting *setting = entry->setting;
    for (int i = 0; i < reader->study->name_count; i++) {
        Axis *axis = reader->study->named[i];
        const Node *node = reader->name_nodes[i];
        if (!same_text(axis->name, setting->name)) continue;
        if (setting->is_recent && !reader->hindsight.is_unused[i]) continue;
        const char *units = units_in(reader->study->system.model, setting->units);
        if (setting->kind != REAL)
            return REFUSE_AT(node, reader->error,
                             "'%s' cannot be an axis, as it must be a constant; run one study for each value",
                             axis->name);
        if (entry->node)
            return REFUSE_AT(entry->node, reader->error,
                             "'%s' is set here and also by an axis; keep one of them", axis->name);
        /* A typed model need not say what its units are. */
        if (reader->study->typed && axis->units && (same_text(units, "1") || axis->in_degrees))
            units = axis->units;
        if (axis->units && !same_units(axis->units, units))
            return REFUSE_AT(node_child(node, "units") ? node_child(node, "units") : node, reader->error,
                             "axis '%s' has units '%.40s'; they must be '%s', or left out", axis->name,
                             axis->units, units);
        axis->units = units;
        if (!axis->long_name) axis->long_name = setting->meaning;
        entry->axis = i;
        entry->place = node;
    }
    return true;
}

static bool open_section(Reader *reader, Section *section, const Setting *settings, const Node *node,
                         int measure)
{
    const char *keys[MAX_SETTINGS + 4] = {0};
    int count = 0;
    for (; settings[count].name; count++) {
        assert(count < MAX_SETTINGS);
        keys[count] = settings[count].name;
    }
    section->entries = TAKE(&reader->study->arena, Entry, count + 1);
    if (!section->entries) return OUT_OF_MEMORY(reader->error);
    for (const Setting *setting = settings; setting->name; setting++) {
        const Node *given = node_child_among(node, keys, section->count);
        const Node *in_model = section == &reader->parameters
                                   ? node_exact_child(node_child(reader->model, "parameters"), setting->name)
                                   : NULL;
        const Node *rival = setting->rival ? node_child(node, setting->rival) : NULL;
        if (given && rival && rival->line >= given->line)
            return REFUSE_AT(rival, reader->error,
                             "%s has both '%s' and '%s', two ways to say one thing; give one", section->name,
                             setting->name, setting->rival);
        if (given && strlen(setting->name) <= 2 && !same_text(given->key, setting->name))
            warn_at(reader, given, "'%s' is read as %s (%s)", given->key, setting->name, setting->meaning);
        section->entries[section->count++] =
            (Entry){.setting = setting,
                    .node = given,
                    .place = given      ? given
                             : in_model ? in_model
                             : node     ? node
                                        : reader->root,
                    .axis = -1,
                    .measure = measure,
                    .preset = {rival ? NULL : setting->preset[0], setting->preset[1]}};
    }
    if (section == &reader->solver) {
        keys[section->count] = "method";
        keys[section->count + 1] = "control";
        keys[section->count + 2] = "verify";
    }
    return node == reader->root || node_check_keys(node, section->name, keys, reader->error);
}

static bool open_sections(Reader *reader)
{
    const Study *study = reader->study;
    const Model *model = study->system.model;
    const Node *root = reader->root;
    reader->parameters.name = "parameters";
    reader->start.name = "start";
    reader->solver.name = "solver";
    reader->threshold.name = "threshold";
    if (!open_section(reader, &reader->parameters, model->parameters, node_child(root, "parameters"), -1) ||
        !open_section(reader, &reader->start, model->start, node_child(root, "start"), -1) ||
        !open_section(reader, &reader->duration, duration_setting, root, -1) ||
        !open_section(reader, &reader->solver, solver_settings, node_child(root, "solver"), -1) ||
        (study->threshold &&
         !open_section(reader, &reader->threshold, threshold_settings, reader->threshold_options, -1)))
        return false;
    reader->duration.entries->preset[0] = model->duration;
    for (int i = 0; i < study->measure_count; i++) {
        reader->options[i].name = study->measures[i].measure->name;
        if (!open_section(reader, &reader->options[i], study->measures[i].measure->options,
                          reader->option_nodes[i], i))
            return false;
    }
    int names = study->name_count;
    for (int i = 0; i <= reader->parameters.count; i++) {
        Entry *entry = i < reader->parameters.count ? &reader->parameters.entries[i] : reader->duration.entries;
        reader->names[names++] = entry->setting->name;
        if (!bind_axis(reader, entry)) return false;
    }
    return true;
}

static bool count_bodies(Reader *reader)
{
    System *system = &reader->study->system;
    const Entry *first = reader->parameters.entries;
    double count = system->model->bodies ? system->model->bodies : read_number(first->preset[0], NULL);
    if (!system->model->bodies && first->node &&
        !(read_constant(reader, first->node, first->setting->name, &count, NULL) &&
          check_whole(reader, first->setting, first->node, count)))
        return false;
    system->bodies = (int)count;
    system->size = system->bodies * coordinates_of_a_body(system->model);
    return true;
}

static void deal_slots(Study *study, Section *section, int *slots)
{
    for (int i = 0; i < section->count; i++) {
        Entry *entry = &section->entries[i];
        entry->count = values_of(entry->setting, study->system.bodies);
        if (entry->setting->kind == BOX) entry->count = 2 * shown_item_count(&study->system);
        entry->slot = study->value_count;
        slots[i] = entry->slot;
        study->value_count += entry->count;
    }
}

static bool read_section(Reader *reader, Section *section)
{
    for (int i = 0; i < section->count; i++)
        if (!read_entry(reader, &section->entries[i])) return false;
    return true;
}

/* A typed model has no default. */
static bool check_duration(const Reader *reader)
{
    const Study *study = reader->study;
    const Entry *duration = reader->duration.entries;
    bool is_needed = reader->asked.is_traced;
    for (int i = 0; i < study->measure_count; i++) {
        const char *const *ignored = study->measures[i].measure->ignores;
        is_needed |= !ignored || index_of("duration", ignored) < 0;
    }
    return duration->items->text || !is_needed ||
           REFUSE_AT(reader->root, reader->error,
                     "'duration' is missing; give the length of the run, in the model's units of time");
}

/* A chain takes longer if its bodies may differ.  They do not if their values are merely written out. */
static bool find_unequal_parameters(Reader *reader)
{
    Study *study = reader->study;
    bool failed = false;
    for (int i = 0; !study->typed && i < reader->parameters.count; i++) {
        const Entry *entry = &reader->parameters.entries[i];
        if (!entry->node && entry->axis < 0) study->system.left_out |= BIT(i);
        for (int body = 1; body < entry->item_count; body++) {
            Text prints[2] = {{0}};
            expression_fingerprint(&entry->items[0].expression, &prints[0]);
            expression_fingerprint(&entry->items[body].expression, &prints[1]);
            if (!same_text(text_of(&prints[0]), text_of(&prints[1]))) study->system.unequal |= BIT(i);
            failed |= prints[0].failed || prints[1].failed;
            text_free(&prints[0]);
            text_free(&prints[1]);
        }
    }
    for (const Section *options = reader->options; options < reader->options + study->measure_count; options++)
        for (const Entry *vary = options->entries; vary < options->entries + options->count; vary++) {
            if (vary->setting->words_from != PARAMETER_NAMES) continue;
            const ParameterChoice choice =
                parameter_choice(study->system.model, (int)study->constants[vary->slot]);
            if (choice.body) study->system.unequal |= BIT(choice.parameter);
        }
    return !failed || OUT_OF_MEMORY(reader->error);
}

static bool refuse_unused(const Reader *reader, int which)
{
    const Study *study = reader->study;
    const Axis *axis = study->named[which];
    const Node *node = reader->name_nodes[which];
    const bool is_column = study->grid.axes[axis->dimension].column_count;
    const bool is_in_file = node_child(reader->axis_nodes[axis->dimension], "file");
    if (study->typed && index_of(axis->name, study->system.model->coordinates) >= 0)
        return REFUSE_AT(node, reader->error,
                         "axis '%s' has the name of a coordinate, and sets nothing; call it %s0, and write "
                         "start: {%s: %s0}",
                         axis->name, axis->name, axis->name, axis->name);
    return REFUSE_AT(node, reader->error,
                     "nothing uses %s '%s'; use it in an expression, %sor name it after a parameter: %s",
                     is_column ? "the column" : "axis", axis->name,
                     is_in_file ? "list the others under `columns`, " : "",
                     suggest(axis->name, reader->names + study->name_count).text);
}

/* An unused axis may be meant to set a parameter after all.  If so, the study is to be read again. */
static bool may_set_parameter(Reader *reader, int which, const Entry *meant)
{
    Hindsight *hindsight = &reader->hindsight;
    const char *name = meant->setting->name;
    const bool is_spelt_so = same_text(reader->study->named[which]->name, name);
    if (hindsight->is_unused[which] ||
        (!is_spelt_so && index_of(name, reader->names) < reader->study->name_count))
        return false;
    hindsight->is_unused[which] = true;
    if (!is_spelt_so) hindsight->names[which] = name;
    reader->read_again = true;
    return true;
}

static bool check_free_axes(Reader *reader)
{
    const Study *study = reader->study;
    for (int i = 0; i < study->name_count; i++) {
        Axis *axis = study->named[i];
        const int index = index_of_word(axis->name, reader->names + study->name_count);
        const Entry *meant = index < 0                          ? NULL
                             : index < reader->parameters.count ? &reader->parameters.entries[index]
                                                                : reader->duration.entries;
        if (!reader->is_used[i])
            return (!meant || !may_set_parameter(reader, i, meant)) && refuse_unused(reader, i);
        if (meant && meant != reader->duration.entries && !meant->node && meant->axis < 0 &&
            strlen(axis->name) > 2)
            warn_at(reader, reader->name_nodes[i],
                    "axis '%s' is a free variable, and does not set the parameter %s", axis->name,
                    meant->setting->name);
        if (!axis->units) axis->units = "1";
        if (!axis->long_name) axis->long_name = axis->name;
    }
    return true;
}

bool read_settings(Reader *reader)
{
    Study *study = reader->study;
    System *system = &study->system;
    if (!open_sections(reader) || !count_bodies(reader)) return false;
    study->value_count = study->name_count;
    deal_slots(study, &reader->parameters, system->parameter_slot);
    deal_slots(study, &reader->start, system->start_slot);
    deal_slots(study, &reader->duration, &study->duration_slot);
    deal_slots(study, &reader->solver, study->solver_slot);
    if (study->threshold) deal_slots(study, &reader->threshold, study->threshold->option);
    int options = 0;
    for (int i = 0; i < study->measure_count; i++) {
        deal_slots(study, &reader->options[i], study->measures[i].slots.option);
        study->measures[i].slots.first_limit = options;
        options += reader->options[i].count;
    }
    system->value_count = study->value_count;
    assert(options <= MAX_OPTIONS_OF_A_STUDY);
    study->constants = TAKE(&study->arena, double, study->value_count);
    if (!study->constants) return OUT_OF_MEMORY(reader->error);
    for (int i = 0; i < study->value_count; i++) study->constants[i] = NAN;
    reader->last_formula = &study->formulas;

    if (!read_section(reader, &reader->parameters) || !read_section(reader, &reader->start) ||
        !read_section(reader, &reader->duration) || !read_section(reader, &reader->solver) ||
        !read_section(reader, &reader->threshold))
        return false;
    for (int i = 0; i < study->measure_count; i++) {
        Measure *own = (Measure *)study->measures[i].measure; /* the study's own copy */
        if (!read_section(reader, &reader->options[i])) return false;
        if (own->adapt) own->adapt(own, (Settings){study->constants, study->measures[i].slots.option});
    }
    if (!find_unequal_parameters(reader)) return false;
    return check_duration(reader) && read_signals(reader) && spell_out_variables(reader) &&
           check_free_axes(reader);
}
