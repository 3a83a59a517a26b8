/* Reads what is done along the last axis: `carry`, `reduce` or `threshold`. */
#include "base/basics.h"
#include "study/reader.h"

/* `node` names the axis for `key`. */
static bool check_last_axis(const Reader *reader, const char *key, const Node *node)
{
    const Grid *grid = &reader->study->grid;
    if (!grid->rank)
        return REFUSE_AT(node, reader->error, "%s needs an axis; add one, or leave %s out", key, key);
    const char *names[MAX_AXES + 1] = {0};
    for (int i = 0; i < grid->rank; i++) names[i] = grid->axes[i].name;
    return (node->kind == NODE_TEXT && index_of_word(node->text, names) == grid->rank - 1) ||
           REFUSE_AT(node, reader->error,
                     "%s must name the last axis, which is '%s'; put the axis to %s along last", key,
                     names[grid->rank - 1], same_text(key, "threshold") ? "search" : key);
}

static bool read_carry(Reader *reader, const Node *node)
{
    Study *study = reader->study;
    Error *error = reader->error;
    if (!check_last_axis(reader, "carry", node)) return false;
    const bool settles = study_has(study, SETTLES);
    const bool runs = study_has(study, RUNS_FOR_DURATION);
    if (settles && runs)
        return REFUSE_AT(node, error,
                         "carry cannot pass on both the state on the attractor and that at `duration`; measure "
                         "the two kinds in separate studies");
    if (study_has(study, FINDS_ORBITS) || (study->measure_count && !settles && !runs))
        return REFUSE_AT(node, error,
                         "carry needs a measure that ends in a state, such as attractor or final_state, and "
                         "none that follows orbits");
    study->carry = true;
    return true;
}

/* Parts are as long as they can be while there are enough to spread over a cluster, and to save often. */
static bool read_reduce(Reader *reader, const Node *node)
{
    enum { LEAF_POINTS = 32, LONGEST_PART = 4096, LONGEST_SLOW_PART = 64, ENOUGH_PARTS = 1 << 15 };
    Study *study = reader->study;
    if (!check_last_axis(reader, "reduce", node)) return false;
    Reduction *reduction = TAKE(&study->arena, Reduction, 1);
    if (!reduction) return OUT_OF_MEMORY(reader->error);
    const bool is_slow = study_goes_point_by_point(study);
    const int64_t count = last_axis(study)->count;
    const int64_t longest = MIN(is_slow ? LONGEST_SLOW_PART : LONGEST_PART, study->grid.points / ENOUGH_PARTS);
    reduction->leaf_points = is_slow ? 1 : LEAF_POINTS;
    reduction->part_points = reduction->leaf_points;
    while (reduction->part_points < count && 2 * reduction->part_points <= longest) reduction->part_points *= 2;
    reduction->parts = divide_up(count, reduction->part_points);
    study->reduction = reduction;
    return true;
}

/* Without blanks and quotes at its ends. */
static const char *trimmed(Arena *arena, const char *text, size_t length)
{
    static const char blanks[] = " \t\n\"'";
    for (; length && strchr(blanks, *text); length--) text++;
    while (length && strchr(blanks, text[length - 1])) length--;
    return arena_copy(arena, text, length);
}

/* A level that is a number is left for read_settings(), as the first of the threshold's options. */
static bool split_condition(Reader *reader, const Node *where, Node *level)
{
    static const char *const signs[] = {[IS_BELOW] = "<",
                                        [IS_AT_MOST] = "<=",
                                        [IS_ABOVE] = ">",
                                        [IS_AT_LEAST] = ">=",
                                        [IS_EQUAL] = "==",
                                        [IS_UNEQUAL] = "!=",
                                        NULL};
    static const char marks[] = "<>=!";
    Arena *arena = &reader->study->arena;
    const char *text = where->kind == NODE_TEXT ? where->text : "";
    const char *sign = text + strcspn(text, marks);
    const char *right = sign + strspn(sign, marks);
    const int comparison = index_of(phrase("%.*s", (int)(right - sign), sign).text, signs);
    reader->tested = trimmed(arena, text, (size_t)(sign - text));
    *level = (Node){.kind = NODE_TEXT,
                    .key = "level",
                    .text = trimmed(arena, right, strlen(right)),
                    .origin = where->origin,
                    .line = where->line};
    if (arena->failed) return OUT_OF_MEMORY(reader->error);
    if (comparison < 0 || !is_identifier(reader->tested) || !*level->text || strpbrk(right, marks))
        return REFUSE_AT(
            where, reader->error,
            "where is '%.60s'; it must be one variable, then one of < <= > >= == !=, and then a value "
            "or a word, as in err_rel > 0.05 or regime != rest",
            text);
    reader->study->threshold->comparison = comparison;
    if (comparison >= IS_EQUAL && is_identifier(level->text)) reader->word = level->text;
    return true;
}

static bool read_threshold(Reader *reader, const Node *node)
{
    static const char *const keys[] = {"along", "where", "within", NULL};
    Study *study = reader->study;
    const Node *along = node_child(node, "along");
    const Node *where = node_child(node, "where");
    const Node *within = node_child(node, "within");
    if (!node_check_keys(node, "threshold", keys, reader->error)) return false;
    if (!along || !where)
        return REFUSE_AT(
            node, reader->error,
            "threshold lacks '%s'; write for example threshold: {along: amplitude, where: err_rel > 0.05}",
            along ? "where" : "along");
    if (!check_last_axis(reader, "threshold", along)) return false;
    if (last_axis(study)->column_count)
        return REFUSE_AT(along, reader->error,
                         "'%s' is a list of cases, which has nothing between its values; search along a range "
                         "or a list of values",
                         last_axis(study)->name);
    study->threshold = TAKE(&study->arena, Threshold, 1);
    Node *options = TAKE(&study->arena, Node, 3);
    if (study->arena.failed) return OUT_OF_MEMORY(reader->error);
    Node *level = &options[1];
    if (!split_condition(reader, where, level)) return false;
    if (reader->word) level->text = "0"; /* until its variable is known */
    if (within) {
        options[2] = *within;
        options[2].next = NULL;
        level->next = &options[2];
    }
    *options = (Node){.kind = NODE_MAP, .first = level, .origin = node->origin, .line = node->line};
    reader->threshold_options = options;
    return true;
}

bool read_walk(Reader *reader)
{
    static const struct {
        const char *key;
        bool (*read)(Reader *reader, const Node *node);
    } walks[] = {{"carry", read_carry}, {"reduce", read_reduce}, {"threshold", read_threshold}};
    int chosen = -1;
    for (int i = 0; i < COUNT_OF(walks); i++) {
        const Node *node = node_child(reader->root, walks[i].key);
        if (node && chosen >= 0)
            return REFUSE_AT(node, reader->error,
                             "%s and %s exclude each other, as both take the last axis; keep one",
                             walks[chosen].key, walks[i].key);
        if (node) chosen = i;
    }
    return chosen < 0 || walks[chosen].read(reader, node_child(reader->root, walks[chosen].key));
}

static bool check_tested(Reader *reader, const Node *where, const Output *output)
{
    const Study *study = reader->study;
    const Variable *variable = &output->variable;
    const bool asks_equality = study->threshold->comparison >= IS_EQUAL;
    if (output->rank)
        return REFUSE_AT(where, reader->error,
                         "%s has a value for each %s, and a condition needs a single one; `statistics` and "
                         "`first_passage` make those",
                         variable->name, study->measured.dimensions[output->dimension[0]].name);
    if (!variable->words)
        return !asks_equality || (!reader->word && variable->storage != STORED_DOUBLE) ||
               REFUSE_AT(where, reader->error,
                         "%s is a number; compare it with a value by < <= > or >=", variable->name);
    if (!reader->word)
        return REFUSE_AT(where, reader->error, "%s is a word; compare it by == or != with a word: %s",
                         variable->name, suggest("", variable->words).text);
    const Node word = {.kind = NODE_TEXT, .text = reader->word, .origin = where->origin, .line = where->line};
    const int index = read_word(&word, variable->name, variable->words, reader->error);
    study->constants[study->threshold->option[THRESHOLD_LEVEL]] = index;
    return index >= 0;
}

bool read_condition(Reader *reader)
{
    const Study *study = reader->study;
    Threshold *threshold = study->threshold;
    if (!threshold) return true;
    const Layout *layout = &study->measured;
    const Node *where = node_child(node_child(reader->root, "threshold"), "where");
    const Output *outputs[MAX_OUTPUTS];
    const char *names[MAX_OUTPUTS + 1] = {0};
    for (int i = 0, count = 0; i < layout->output_count; i++) {
        if (is_of_threshold(study, &layout->outputs[i])) continue;
        outputs[count] = &layout->outputs[i];
        names[count++] = layout->outputs[i].variable.name;
    }
    const int index = index_of_word(reader->tested, names);
    if (index < 0)
        return REFUSE_AT(where, reader->error, "the study's measures have no variable '%.60s'; %s",
                         reader->tested, suggest(reader->tested, names).text);
    threshold->tested = outputs[index]->slot;
    const char *units = outputs[index]->variable.units;
    const bool meant_in_degrees[] = {
        [THRESHOLD_LEVEL] = units && degree_units(units), [THRESHOLD_WITHIN] = last_axis(study)->in_degrees};
    for (int i = 0; i < COUNT_OF(meant_in_degrees); i++)
        threshold->unit[i] =
            meant_in_degrees[i] && reader->threshold.entries[i].items->expression.in_degrees ? DEGREE : 1;
    return check_tested(reader, where, outputs[index]);
}
