/* A built-in model's names carry the number of the body. */
#include "system/names.h"
#include "base/basics.h"

Phrase name_of_item(const System *system, int item)
{
    const Variable *variable = variable_of_item(system, item);
    return variable->dimension[0] ? phrase("%s%d", variable->name, item % system->bodies + 1)
                                  : phrase("%s", variable->name);
}

int repeat_count(const System *system, Repeat repeat)
{
    if (repeat == EACH_STATE_ITEM) return shown_item_count(system);
    return repeat >= EACH_ANGLE ? system->size : 1;
}

bool repeat_name(const System *system, Repeat repeat, int candidate, Phrase *name)
{
    const Model *model = system->model;
    const bool has_names = model_has(model, HAS_NAMED_COORDINATES);
    switch (repeat) {
    case ONCE: return true;
    case IF_DRIVEN: return model->is_driven;
    case IF_BODIES: return !has_names;
    case EACH_STATE_ITEM: *name = name_of_item(system, candidate); return true;
    default:
        if (has_names) *name = phrase("%s", model->coordinates[candidate]);
        return has_names && (repeat == EACH_COORDINATE || index_of(name->text, model->angles) >= 0);
    }
}

ParameterChoice parameter_choice(const Model *model, int word)
{
    for (int i = 0; model->parameters[i].name; i++) {
        if (model->parameters[i].kind != REAL) continue;
        const int choices = is_repeated(&model->parameters[i]) ? 1 + MOST_NAMED_BODIES : 1;
        if (word < choices) return (ParameterChoice){.parameter = i, .body = word};
        word -= choices;
    }
    return (ParameterChoice){.parameter = -1};
}

static const char *numbered(Arena *arena, const char *name, int body)
{
    const Phrase whole = phrase("%s%d", name, body);
    return body ? arena_copy(arena, whole.text, strlen(whole.text)) : name;
}

const char *const *words_of_model(const Model *model, WordSource source, Arena *arena)
{
    if (source == COORDINATE_NAMES) return model->coordinates;
    if (source == ANGLE_NAMES) return model->angles;
    if (source == PART_NAMES) return model->parts;
    if (source == LAW_NAMES) return model->laws;
    enum { MOST_WORDS = 2 * MAX_SETTINGS };
    const char **words = TAKE(arena, const char *, MOST_WORDS + 1);
    const bool has_names = model_has(model, HAS_NAMED_COORDINATES);
    const int positions = has_names ? coordinates_of_a_body(model) : MOST_NAMED_BODIES;
    for (int i = 0; words && source == POSITION_NAMES && i < positions; i++)
        words[i] = has_names ? model->state[i].name : numbered(arena, model->state->name, i + 1);
    for (int i = 0; words && source == PARAMETER_NAMES && parameter_choice(model, i).parameter >= 0; i++) {
        const ParameterChoice choice = parameter_choice(model, i);
        assert(i < MOST_WORDS);
        words[i] = numbered(arena, model->parameters[choice.parameter].name, choice.body);
    }
    return arena->failed ? NULL : words;
}
