/* Reads which measures a study asks for.  Their options are read with the other settings. */
#include "base/basics.h"
#include "study/reader.h"
#include "system/names.h"

/* `node` holds the options, or only the place of the name. */
static bool choose_measure(Reader *reader, const char *name, const Node *node, const Node **chosen)
{
    const Model *model = reader->study->system.model;
    const char *fitting[MAX_LISTED_MEASURES + 1] = {0};
    for (int i = 0, count = 0; measures[i]; i++) {
        if (!measure_fits(measures[i], model)) continue;
        fitting[count++] = measures[i]->name;
        if (!same_word(measures[i]->name, name)) continue;
        if (chosen[i]) return REFUSE_AT(node, reader->error, "duplicate measure '%s'; keep one of them", name);
        chosen[i] = node;
        return true;
    }
    const Phrase lacks = measure_lacks(name, model);
    if (*lacks.text)
        return REFUSE_AT(node, reader->error, "the %s model lacks the measure '%s', which needs %s; %s",
                         model->name, name, lacks.text, suggest("", fitting).text);
    return REFUSE_AT(node, reader->error, "unknown measure '%.60s'; %s", name, suggest(name, fitting).text);
}

static bool choose_named(Reader *reader, const Node *name, const Node **chosen)
{
    if (name->kind == NODE_MAP && name->count == 1)
        return choose_measure(reader, name->first->key, name->first, chosen);
    if (name->kind != NODE_TEXT)
        return REFUSE_AT(name, reader->error, "this is not the name of a measure; write measure: [name, name]");
    Node *place = TAKE(&reader->study->arena, Node, 1);
    if (!place) return OUT_OF_MEMORY(reader->error);
    *place = (Node){.origin = name->origin, .line = name->line};
    return choose_measure(reader, name->text, place, chosen);
}

/* A copy whose options take the model's own names.  An angle that is left out is then the last of them, and a
 * position the first. */
static const Measure *adapt_to_model(const Measure *listed, const Model *model, Arena *arena)
{
    Measure *measure = TAKE(arena, Measure, 1);
    Setting *options = TAKE(arena, Setting, MAX_OPTIONS_OF_A_MEASURE + 1);
    if (!measure || !options) return NULL;
    *measure = *listed;
    measure->options = options;
    for (int i = 0; listed->options[i].name; i++) {
        assert(i < MAX_OPTIONS_OF_A_MEASURE);
        options[i] = listed->options[i];
        if (options[i].words_from == OWN_WORDS) continue;
        options[i].words = words_of_model(model, options[i].words_from, arena);
        if (!options[i].words) return NULL;
        if (options[i].kind != WORD || options[i].required || options[i].preset[0]) continue;
        for (int word = 0; options[i].words[word]; word++)
            options[i].preset[0] = options[i].words[options[i].words_from == POSITION_NAMES ? 0 : word];
    }
    return measure;
}

bool read_measures(Reader *reader)
{
    Study *study = reader->study;
    const Node *node = node_child(reader->root, "measure");
    const Node *chosen[MAX_LISTED_MEASURES + 1] = {0};
    if (node && node->kind == NODE_TEXT && !choose_named(reader, node, chosen)) return false;
    for (const Node *item = node ? node->first : NULL; item; item = item->next)
        if (!(node->kind == NODE_MAP
                  ? node_check_slip(item, reader->error) && choose_measure(reader, item->key, item, chosen)
                  : choose_named(reader, item, chosen)))
            return false;
    for (int i = 0; measures[i]; i++) {
        if (!chosen[i]) continue;
        if (study->measure_count == MAX_MEASURES)
            return REFUSE_AT(node, reader->error, "there are too many measures; the limit is %d in one study",
                             MAX_MEASURES);
        reader->option_nodes[study->measure_count] = chosen[i];
        study->measures[study->measure_count].measure =
            adapt_to_model(measures[i], study->system.model, &study->arena);
        if (!study->measures[study->measure_count++].measure) return OUT_OF_MEMORY(reader->error);
    }
    if (reader->asked.needs_measure && !study->measure_count)
        return REFUSE_AT(node ? node : reader->root, reader->error,
                         "'measure' is missing or empty; name at least one, such as measure: [final_state]");
    if (study->verify && study->measure_count && !study_has(study, RUNS_FOR_DURATION))
        return REFUSE_AT(node_child(node_child(reader->root, "solver"), "verify"), reader->error,
                         "verify compares final states, and no measure here runs the start over the duration; "
                         "add final_state, or leave verify out");
    return true;
}
