/* One setting's values: each becomes a constant or a formula. */
#include "base/basics.h"
#include "base/version.h"
#include "study/reader.h"
#include "system/names.h"
#include <stdlib.h>

const char *const bound_words[] = {"a finite number", "0 or more", "above 0", "between 0 and 1"};

static bool compile(Reader *reader, const Node *node, const char *text, const char *what, Scope scope,
                    Expression *expression)
{
    Phrase why = {{0}};
    if (!text)
        return REFUSE_AT(node, reader->error, "%s %s; it takes one number or expression", what,
                         node->kind == NODE_EMPTY ? "has no value" : "is a list or a map");
    scope.degrees_bind_tightly = reader->study->map_format == FIRST_MAP_FORMAT;
    if (expression_compile(&reader->study->arena, text, &scope, expression, &why)) return true;
    return !reader->error_is_set &&
           REFUSE_AT(node, reader->error, "%s is '%.60s', and %s", what, text, why.text);
}

static const char *text_in(const Node *node) { return node->kind == NODE_TEXT ? node->text : NULL; }

bool read_constant(Reader *reader, const Node *node, const char *what, double *value, bool *in_degrees)
{
    Expression expression = {0};
    if (!compile(reader, node, text_in(node), what, (Scope){0}, &expression)) return false;
    doubt_expression(reader, node, what, &expression, !node->key);
    *value = expression_constant(&expression);
    if (in_degrees) *in_degrees = expression.in_degrees;
    return isfinite(*value) ||
           REFUSE_AT(node, reader->error, "%s is '%.60s'; it must be a finite number", what, node->text);
}

int read_word(const Node *node, const char *what, const char *const *words, Error *error)
{
    const char *word = node->kind == NODE_TEXT ? node->text : "";
    const int index = index_of_word(word, words);
    if (index < 0 && *word)
        node_error(node, error, "unknown %s '%.60s'; %s", what, word, suggest(word, words).text);
    else if (index < 0)
        node_error(node, error, "%s must be one word; %s", what, suggest("", words).text);
    return index;
}

bool check_whole(const Reader *reader, const Setting *setting, const Node *node, double value)
{
    const int least = setting->names_body ? 1 : setting->least;
    const int most = setting->names_body ? reader->study->system.bodies : setting->most;
    if (value == floor(value) && value >= least && value <= most) return true;
    return REFUSE_AT(node, reader->error, "%s is %s; it must be a whole number from %d to %d", setting->name,
                     exact_number(value).text, least, most);
}

static const char *part_of(const Setting *setting) { return setting->shape == PER_SPRING ? "spring" : "body"; }

static bool give_reason(Phrase *why, Phrase reason)
{
    *why = reason;
    return false;
}

/* NOLINTBEGIN(misc-no-recursion): a setting that is being read is never entered again */
static bool resolve(void *context, int name, Symbol *symbol, Phrase *why)
{
    Reader *reader = context;
    const Study *study = reader->study;
    if (name < study->name_count) {
        const Axis *axis = study->named[name];
        reader->is_used[name] = true;
        for (int i = 0; i < reader->parameters.count; i++) {
            Entry *set_by_it = &reader->parameters.entries[i];
            set_by_it->in_expression |= set_by_it->axis == name && set_by_it->progress != BEING_READ;
        }
        *symbol = (Symbol){.slot = name, .axes = BIT(axis->dimension), .in_degrees = axis->in_degrees};
        return true;
    }
    name -= study->name_count;
    Entry *entry =
        name < reader->parameters.count ? &reader->parameters.entries[name] : reader->duration.entries;
    const char *called = entry->setting->name;
    if (entry->progress == BEING_READ)
        return give_reason(
            why, phrase("that is circular, as '%s' needs it in turn; give one of them a value", called));
    entry->in_expression = true;
    reader->error_is_set = !read_entry(reader, entry);
    if (reader->error_is_set) return false;
    if (!entry->items->text) return give_reason(why, phrase("'%s' has no value", called));
    if (entry->setting->kind == WORD)
        return give_reason(why, phrase("'%s' is a word; only numbers can be used", called));
    if (entry->item_count > 1)
        return give_reason(why, phrase("'%s' has a value for each %s; only scalar parameters can be used",
                                       called, part_of(entry->setting)));
    *symbol = (Symbol){.constant = reader->study->constants[entry->slot],
                       .slot = entry->slot,
                       .axes = entry->axes,
                       .in_degrees = entry->items->expression.in_degrees};
    return true;
}

static bool read_item(Reader *reader, Entry *entry, int index, const Node *node, const char *text)
{
    Study *study = reader->study;
    const Setting *setting = entry->setting;
    const Scope scope = {.names = reader->names,
                         .resolve = resolve,
                         .context = reader,
                         .maybe_labels = reader->loosely_in_degrees};
    const int count = entry->item_count == 1 ? entry->count : 1;
    Item *item = &entry->items[index];
    item->text = text;
    if (!compile(reader, node, text, setting->name, scope, &item->expression)) return false;
    doubt_expression(reader, node, setting->name, &item->expression, setting->shape != SINGLE);
    doubt_use_of_axes(reader, node, setting, &item->expression);
    const unsigned labels = item->expression.converted_axes & reader->loosely_in_degrees;
    reader->hindsight.labels |= labels;
    reader->read_again |= labels != 0;
    const double value = expression_constant(&item->expression);
    for (int i = 0; i < count; i++) study->constants[entry->slot + index + i] = value;
    if (setting->kind == WHOLE)
        return item->expression.axes
                   ? REFUSE_AT(node, reader->error,
                               "%s depends on an axis; a whole-number setting must be a constant",
                               setting->name)
                   : check_whole(reader, setting, node, value);
    if (!item->expression.axes)
        return within_bound(setting->bound, value) ||
               REFUSE_AT(node, reader->error, "%s is %g; it must be %s", setting->name, value,
                         bound_words[isfinite(value) ? setting->bound : ANY_VALUE]);
    entry->axes |= item->expression.axes;
    Formula *formula = *reader->last_formula = TAKE(&study->arena, Formula, 1);
    if (!formula) return OUT_OF_MEMORY(reader->error);
    *formula = (Formula){.expression = item->expression,
                         .setting = setting,
                         .slot = entry->slot + index,
                         .count = count,
                         .measure = entry->measure};
    reader->last_formula = &formula->next;
    return true;
}

static bool read_listed(Reader *reader, Entry *entry)
{
    const Node *list = entry->node;
    const bool range = entry->setting->shape == RANGE;
    if (list->kind != NODE_LIST || list->count != entry->count) {
        if (range)
            return REFUSE_AT(list, reader->error, "%s must be a list of two values%s", list->key,
                             decimal_comma_hint(list));
        return REFUSE_AT(list, reader->error,
                         "%s has %d value%s%s; give %d, one for each %s and with commas between, or a single "
                         "value for all",
                         list->key, list->count, list->count == 1 ? "" : "s", decimal_comma_hint(list),
                         entry->count, part_of(entry->setting));
    }
    const Node *given[MAX_BODIES] = {0};
    int index = 0;
    for (const Node *item = list->first; item; item = item->next, index++) {
        given[index] = item;
        if (!read_item(reader, entry, index, item, text_in(item))) return false;
    }
    doubt_mixed_angles(reader, entry->setting->name, given, entry->count);
    const double *ends = reader->study->constants + entry->slot;
    return !(range && ends[0] > ends[1]) ||
           REFUSE_AT(list, reader->error, "%s falls; put the lower end first", list->key);
}

static bool read_by_body(Reader *reader, Entry *entry)
{
    const Node *given[MAX_BODIES] = {0};
    for (const Node *item = entry->node->first; item; item = item->next) {
        char *end = NULL;
        const long body = strtol(item->key, &end, 10);
        if (!node_check_slip(item, reader->error)) return false;
        if (*end || body < 1 || body > entry->count)
            return REFUSE_AT(item, reader->error, "there is no %s '%.60s'; they are numbered from 1 to %d",
                             part_of(entry->setting), item->key, entry->count);
        if (given[body - 1])
            return REFUSE_AT(item, reader->error, "duplicate %s %ld; keep one of them", part_of(entry->setting),
                             body);
        given[body - 1] = item;
    }
    for (int i = 0; i < entry->count; i++) {
        if (given[i] && !read_item(reader, entry, i, given[i], text_in(given[i]))) return false;
        if (!given[i] && entry->preset[0] && !read_item(reader, entry, i, entry->node, entry->preset[0]))
            return false;
    }
    doubt_mixed_angles(reader, entry->setting->name, given, entry->count);
    return true;
}

static bool read_word_set(Reader *reader, const Entry *entry)
{
    const Node *list = entry->node;
    double *set = &reader->study->constants[entry->slot];
    if (list->kind == NODE_MAP || list->kind == NODE_EMPTY || (list->kind == NODE_LIST && !list->count))
        return REFUSE_AT(list, reader->error, "%s must be a list of names; %s", list->key,
                         suggest("", entry->setting->words).text);
    uint32_t bits = 0;
    for (const Node *item = list->kind == NODE_TEXT ? list : list->first; item;
         item = item == list ? NULL : item->next) {
        const int word = read_word(item, "coordinate", entry->setting->words, reader->error);
        if (word < 0) return false;
        bits |= BIT(word);
    }
    *set = bits;
    return true;
}

static bool read_box(Reader *reader, Entry *entry)
{
    Study *study = reader->study;
    const Node *box = entry->node;
    const char **names = TAKE(&study->arena, const char *, entry->count / 2 + 1);
    entry->item_count = entry->count;
    entry->items = TAKE(&study->arena, Item, entry->count);
    for (int i = 0; names && i < entry->count / 2; i++)
        names[i] = filled_in(&study->arena, "*", name_of_item(&study->system, i).text);
    if (study->arena.failed) return OUT_OF_MEMORY(reader->error);
    if (box->kind != NODE_MAP || !box->count)
        return REFUSE_AT(box, reader->error,
                         "box must be a map from items of the state to ranges, such as box: {%s: [-1, 1]}",
                         names[0]);
    for (const Node *range = box->first; range; range = range->next) {
        const int item = index_of(range->key, names);
        if (!node_check_slip(range, reader->error)) return false;
        if (item < 0)
            return REFUSE_AT(range, reader->error, "'%.60s' in box is no item of the state; %s", range->key,
                             suggest(range->key, names).text);
        if (range->kind != NODE_LIST || range->count != 2)
            return REFUSE_AT(range, reader->error, "%s must be a list of two values%s", range->key,
                             decimal_comma_hint(range));
        const Node *ends[] = {range->first, range->first->next};
        for (int end = 0; end < 2; end++)
            if (!read_item(reader, entry, 2 * item + end, ends[end], text_in(ends[end]))) return false;
        doubt_mixed_angles(reader, range->key, ends, 2);
        const double *values = study->constants + entry->slot + item + item;
        if (values[0] > values[1])
            return REFUSE_AT(range, reader->error, "%s falls; put the lower end first", range->key);
    }
    return true;
}

static bool read_values(Reader *reader, Entry *entry)
{
    const Setting *setting = entry->setting;
    const Node *node = entry->node;
    if (setting->required && !node && entry->axis < 0)
        return REFUSE_AT(entry->place, reader->error, "'%s' is missing; give %s%s%s", setting->name,
                         same_text(setting->meaning, setting->name)
                             ? "it a default here, or a value in the study"
                             : setting->meaning,
                         setting->words ? ": " : "", setting->words ? suggest("", setting->words).text : "");
    if (setting->kind == BOX && node) return read_box(reader, entry);
    if (setting->kind > WORD)
        return setting->kind != WORD_SET || !node || read_word_set(reader, entry); /* see read_signals() */
    const bool by_item = setting->shape == RANGE || (is_repeated(setting) && node && node->kind >= NODE_LIST);
    entry->item_count = by_item ? entry->count : 1;
    entry->items = TAKE(&reader->study->arena, Item, entry->item_count);
    if (!entry->items) return OUT_OF_MEMORY(reader->error);
    if (setting->kind == WORD) {
        const int word = node ? read_word(node, setting->name, setting->words, reader->error)
                              : index_of(entry->preset[0], setting->words);
        if (word >= 0) {
            entry->items->text = setting->words[word];
            reader->study->constants[entry->slot] = word;
        }
        return word >= 0;
    }
    if (entry->axis >= 0) return read_item(reader, entry, 0, entry->place, setting->name);
    if (node && !by_item) return read_item(reader, entry, 0, node, text_in(node));
    if (node)
        return node->kind == NODE_MAP && is_repeated(setting) ? read_by_body(reader, entry)
                                                              : read_listed(reader, entry);
    for (int i = 0; i < entry->item_count && entry->preset[i]; i++)
        if (!read_item(reader, entry, i, entry->place, entry->preset[i])) return false;
    return true;
}

bool read_entry(Reader *reader, Entry *entry)
{
    if (entry->progress == READ) return true;
    entry->progress = BEING_READ;
    const bool read = read_values(reader, entry);
    entry->progress = READ;
    return read;
}
/* NOLINTEND(misc-no-recursion) */
