/* Reads the expressions of `statistics`, `first_passage` and `section`, and names the variables that they give.
 */
#include "base/basics.h"
#include "measures/signals.h"
#include "study/reader.h"

/* A free axis keeps its meaning beside a name such as `length` or `m3`. */
static bool is_free_axis(const Reader *reader, const char *name)
{
    const int index = index_of(name, reader->names);
    bool is_free = index >= 0 && index < reader->study->name_count;
    for (int i = 0; i < reader->parameters.count; i++) is_free &= reader->parameters.entries[i].axis != index;
    return is_free;
}

static void add_built_in_parameter(const Reader *reader, const Entry *entry)
{
    Vocabulary *vocabulary = reader->study->vocabulary;
    const Setting *setting = entry->setting;
    Meaning whole = {.input = {.source = FROM_VALUE, .index = entry->slot}};
    if (setting->kind == WORD) whole.refusal = "is a word; only numbers can be used";
    if (entry->item_count > 1)
        whole.refusal = setting->shape == PER_SPRING
                            ? "has a value for each spring; add the spring's number to its name"
                            : "has a value for each body; add the body's number to its name";
    if (!is_free_axis(reader, setting->name)) vocabulary_add(vocabulary, setting->name, whole);
    for (int body = 0; is_repeated(setting) && body < entry->count; body++) {
        const Phrase hidden = phrase("_%s%d", setting->name, body + 1);
        vocabulary_add_input(vocabulary, hidden.text, FROM_VALUE, entry->slot + body);
        if (!is_free_axis(reader, hidden.text + 1))
            vocabulary_add_input(vocabulary, hidden.text + 1, FROM_VALUE, entry->slot + body);
    }
}

static bool add_built_in_names(Reader *reader)
{
    Study *study = reader->study;
    const System *system = &study->system;
    if (!give_vocabulary(reader)) return false;
    system->model->define_names(system, (Settings){.values = study->constants, .slot = system->parameter_slot},
                                study->vocabulary);
    for (int i = 0; i < reader->parameters.count; i++)
        add_built_in_parameter(reader, &reader->parameters.entries[i]);
    for (int i = 0; i < system->size; i++)
        vocabulary_add_input(study->vocabulary, phrase("_q%d", i).text, FROM_MOTION, i);
    return true;
}

static bool add_study_names(Reader *reader)
{
    Study *study = reader->study;
    const Typed *typed = study->typed;
    if (!typed && !add_built_in_names(reader)) return false;
    Vocabulary *vocabulary = study->vocabulary;
    if (typed && typed->kinetic != NO_TERM)
        vocabulary_add(vocabulary, "energy",
                       (Meaning){.text = "",
                                 .progress = EXPANDED,
                                 .term = graph_add(typed->graph, typed->kinetic, typed->potential)});
    else if (typed && !vocabulary_find(vocabulary, "energy"))
        vocabulary_add(
            vocabulary, "energy",
            (Meaning){.refusal = "needs a model with `kinetic` and `potential`; or define it in `let`"});
    vocabulary_add_input(vocabulary, "duration", FROM_VALUE, study->duration_slot);
    for (int i = 0; i < study->name_count; i++) {
        const char *name = study->named[i]->name;
        Meaning *rival = vocabulary_find(vocabulary, name);
        const bool sets_parameter = index_of(name, reader->names + study->name_count) >= 0;
        if (!rival)
            vocabulary_add_input(vocabulary, name, FROM_VALUE, i);
        else if (!sets_parameter)
            rival->refusal = "is both an axis and a name of the model; rename the axis";
    }
    return !study->arena.failed || OUT_OF_MEMORY(reader->error);
}

static bool read_signal(Reader *reader, const Node *node, Term *term)
{
    *term = read_term(reader, node, NULL, true);
    return *term != NO_TERM && check_primes(reader, node, *term, 1);
}

static bool read_named_signals(Reader *reader, const Node *map, Signals *signals)
{
    if (map->kind != NODE_MAP || !map->count)
        return REFUSE_AT(map, reader->error,
                         "of must be a map from names to expressions, such as of: {height: 1 - cos(x)}");
    if (map->count > MAX_SIGNALS)
        return REFUSE_AT(map, reader->error, "of has %d expressions; the limit is %d", map->count, MAX_SIGNALS);
    for (const Node *item = map->first; item; item = item->next) {
        if (!node_check_slip(item, reader->error) || !check_name(reader, item, item->key) ||
            !read_signal(reader, item, &signals->of[signals->count]))
            return false;
        signals->names[signals->count] = item->key;
        signals->texts[signals->count++] = item->text;
    }
    return true;
}

/* Known only where the signal is just an item of the state, the time or the energy. */
static const char *units_of_signal(const Model *model, const char *text)
{
    if (same_text(text, "t")) return TIME_UNITS;
    if (same_text(text, "energy")) return ENERGY_UNITS;
    for (const Variable *variable = model->state; variable->name; variable++) {
        const size_t length = strlen(variable->name);
        const bool starts_so = strncmp(text, variable->name, length) == 0;
        if (starts_so && !text[length + (variable->dimension[0] ? strspn(text + length, "0123456789") : 0)])
            return variable->units;
    }
    return "1";
}

static bool name_variables(Reader *reader, ChosenMeasure *chosen)
{
    Arena *arena = &reader->study->arena;
    Measure *measure = (Measure *)chosen->measure; /* the study's own copy */
    Variable *variables = TAKE(arena, Variable, MAX_VARIABLES + 1);
    if (!variables) return OUT_OF_MEMORY(reader->error);
    int count = 0;
    for (; measure->variables[count].name; count++) variables[count] = measure->variables[count];
    for (int i = 0; i < chosen->signals->count; i++)
        for (const Variable *pattern = measure->signal_variables; pattern->name; pattern++) {
            assert(count < MAX_VARIABLES);
            Variable *variable = &variables[count++];
            *variable = *pattern;
            variable->name = filled_in(arena, pattern->name, chosen->signals->names[i]);
            variable->long_name = filled_in(arena, pattern->long_name, chosen->signals->texts[i]);
            if (!pattern->units)
                variable->units = units_of_signal(reader->study->system.model, chosen->signals->texts[i]);
        }
    measure->variables = variables;
    return !arena->failed || OUT_OF_MEMORY(reader->error);
}

static bool read_signals_of(Reader *reader, int which)
{
    Study *study = reader->study;
    ChosenMeasure *chosen = &study->measures[which];
    Signals *signals = TAKE(&study->arena, Signals, 1);
    if (!signals) return OUT_OF_MEMORY(reader->error);
    signals->when = NO_TERM;
    chosen->signals = signals;
    chosen->slots.signals = signals;
    for (int i = 0; i < reader->options[which].count; i++) {
        const Entry *entry = &reader->options[which].entries[i];
        const SettingKind kind = entry->setting->kind;
        if (!entry->node || (kind != SIGNAL && kind != SIGNALS)) continue;
        if (!(kind == SIGNAL ? read_signal(reader, entry->node, &signals->when)
                             : read_named_signals(reader, entry->node, signals)))
            return false;
        study->constants[entry->slot] = kind == SIGNAL ? 1 : signals->count;
    }
    return name_variables(reader, chosen);
}

/* What a signal uses is neither a needless axis nor a needless parameter. */
static void note_uses(Reader *reader)
{
    const Study *study = reader->study;
    for (int i = 0; i < study->name_count; i++) {
        const Meaning *axis = vocabulary_find(study->vocabulary, study->named[i]->name);
        reader->is_used[i] |= !axis->refusal && axis->progress == EXPANDED;
    }
    for (int i = 0; !study->typed && i < reader->parameters.count; i++) {
        Entry *entry = &reader->parameters.entries[i];
        const char *name = entry->setting->name;
        entry->in_expression |= vocabulary_find(study->vocabulary, name)->progress == EXPANDED;
        for (int body = 1; is_repeated(entry->setting) && body <= entry->count; body++)
            entry->in_expression |=
                vocabulary_find(study->vocabulary, phrase("%s%d", name, body).text)->progress == EXPANDED;
    }
}

bool read_signals(Reader *reader)
{
    const Study *study = reader->study;
    bool has_any = false;
    for (int i = 0; i < study->measure_count; i++) {
        if (!study->measures[i].measure->signal_variables) continue;
        if ((!has_any && !add_study_names(reader)) || !read_signals_of(reader, i)) return false;
        has_any = true;
    }
    if (has_any) note_uses(reader);
    return true;
}
