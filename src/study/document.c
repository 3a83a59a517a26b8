/* Finds keys in a study's tree, checks them, and applies --set. */
#include "study/document.h"
#include "base/basics.h"
#include "base/text.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

Node *node_exact_child(const Node *map, const char *key)
{
    for (Node *child = map && map->kind == NODE_MAP ? map->first : NULL; child; child = child->next)
        if (same_text(child->key, key)) return child;
    return NULL;
}

Node *node_child(const Node *map, const char *key)
{
    Node *found = node_exact_child(map, key);
    for (Node *child = map && map->kind == NODE_MAP ? map->first : NULL; child && !found; child = child->next)
        if (same_word(child->key, key)) found = child;
    return found;
}

Node *node_child_among(const Node *map, const char *const *names, int which)
{
    Node *found = node_exact_child(map, names[which]);
    for (Node *child = map && map->kind == NODE_MAP ? map->first : NULL; child && !found; child = child->next)
        if (index_of_word(child->key, names) == which) found = child;
    return found;
}

void node_error(const Node *node, Error *error, const char *format, ...)
{
    char what[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    if (node->line)
        error_set(error, OUTCOME_BAD_INPUT, "%s:%d: %s", node->origin, node->line, what);
    else
        error_set(error, OUTCOME_BAD_INPUT, "%s: %s", node->origin, what);
}

bool node_check_slip(const Node *child, Error *error)
{
    const char *key = child->key;
    const char *colon = strpbrk(key, ":=");
    if (colon)
        return REFUSE_AT(child, error,
                         "'%.60s' reads as one word; write '%.*s: %.60s', with a colon and a space", key,
                         (int)MIN(colon - key, 60), key, colon + 1);
    if (child->kind == NODE_EMPTY && child->cramped && isdigit((unsigned char)*key))
        return REFUSE_AT(child, error, "',%.60s' looks like a decimal comma; write a decimal point%s", key,
                         strspn(key, "0123456789") == 3 ? ", or leave out a comma that separates thousands"
                                                        : "");
    return true;
}

bool node_check_keys(const Node *node, const char *what, const char *const *known, Error *error)
{
    if (!node || node->kind == NODE_EMPTY) return true;
    if (node->kind != NODE_MAP)
        return REFUSE_AT(node, error, "%s must be a map of 'name: value', with a space after each colon", what);
    for (const Node *child = node->first; child; child = child->next) {
        if (!node_check_slip(child, error)) return false;
        const int index = index_of_word(child->key, known);
        const Phrase as_rate = phrase("%.*s_dot", (int)strcspn(child->key, "'\u2019\u2032"), child->key);
        if (index < 0 && strpbrk(child->key, "'\u2019\u2032") && index_of(as_rate.text, known) >= 0)
            return REFUSE_AT(child, error, "in %s, a rate is called '%s'", what, as_rate.text);
        if (index < 0)
            return REFUSE_AT(child, error, "unknown key '%.60s' in %s; %s", child->key, what,
                             suggest(child->key, known).text);
        const Node *chosen = node_child(node, known[index]);
        if (chosen != child)
            return REFUSE_AT(child, error, "'%s' and '%s' are one key in %s; keep one of them", chosen->key,
                             child->key, what);
    }
    return true;
}

const char *decimal_comma_hint(const Node *list)
{
    for (const Node *item = list->first; item; item = item->next)
        if (item->cramped && item->kind == NODE_TEXT && isdigit((unsigned char)*item->text))
            return " (is there a decimal comma?)";
    return "";
}

static void remove_child(Node *map, const char *key)
{
    for (Node **link = &map->first; *link; link = &(*link)->next)
        if (same_text((*link)->key, key)) {
            *link = (*link)->next;
            map->count--;
            return;
        }
}

/* A list of names stands for a map from each name to nothing. */
static void make_names_keys(Node *node)
{
    for (const Node *item = node->first; item; item = item->next)
        if (item->kind != NODE_TEXT) return;
    for (Node *item = node->first; item; item = item->next) {
        item->key = item->text;
        item->kind = NODE_EMPTY;
    }
    node->kind = NODE_MAP;
}

/* The axis `k: [1, 2]` is short for `k: {values: [1, 2]}`. */
static void spell_out_values(Arena *arena, Node *axis)
{
    Node *values = TAKE(arena, Node, 1);
    if (!values) return;
    *values = *axis;
    values->key = "values";
    values->next = NULL;
    axis->kind = NODE_MAP;
    axis->first = values;
    axis->count = 1;
}

/* The child of that key, made if need be.  In a list the key counts from 1. */
static Node *reach(Arena *arena, Node *parent, const char *key, bool is_in_model, const Node *place,
                   Error *error)
{
    if (parent->kind == NODE_LIST && parent->key && same_word(parent->key, "measure")) make_names_keys(parent);
    if (parent->kind == NODE_EMPTY) parent->kind = NODE_MAP;
    /* A and a differ among the user's own names. */
    const bool of_own_names = is_in_model || (parent->key && same_word(parent->key, "axes"));
    Node *named = of_own_names ? node_exact_child(parent, key) : node_child(parent, key);
    if (named) return named;
    int position = 1;
    Node **link = &parent->first;
    for (; *link; link = &(*link)->next, position++)
        if (parent->kind == NODE_LIST && same_text(phrase("%d", position).text, key)) return *link;
    if (parent->kind != NODE_MAP) {
        node_error(place, error, "'%s' has no part '%s'; set it as a whole",
                   parent->key ? parent->key : "the study", key);
        return NULL;
    }
    *link = TAKE(arena, Node, 1);
    if (*link) {
        **link = (Node){.key = key, .origin = place->origin};
        parent->count++;
    } else
        error_set(error, OUTCOME_FAILED, "out of memory");
    return *link;
}

/* A value from the command line takes the place of the file's other way of saying it. */
static void remove_rivals(Node *parent, const char *key)
{
    static const char *const rivals[][2] = {{"step", "tolerance"}, {"tolerance", "step"}, {"step", "count"},
                                            {"count", "step"},     {"shape", "source"},   {"source", "shape"}};
    for (int i = 0; i < COUNT_OF(rivals); i++) {
        const Node *rival = same_word(key, rivals[i][0]) ? node_child(parent, rivals[i][1]) : NULL;
        if (rival && rival->line && (rival->kind == NODE_TEXT || same_word(rival->key, "shape")))
            remove_child(parent, rival->key);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): documents are at most MAX_DEPTH deep */
static void forget_lines(Node *node)
{
    node->line = 0;
    for (Node *child = node->first; child; child = child->next) forget_lines(child);
}

bool document_set(Arena *arena, Node *root, const char *assignment, Error *error)
{
    const Phrase named = phrase("--set %.200s", assignment);
    const Node place = {.origin = arena_copy(arena, named.text, strlen(named.text))};
    const char *equals = strchr(assignment, '=');
    char *key = arena_copy(arena, assignment, equals ? (size_t)(equals - assignment) : 0);
    if (!key || !place.origin) return OUT_OF_MEMORY(error);
    if (!equals || !*key)
        return REFUSE_AT(&place, error, "this is not KEY=VALUE; write for example --set parameters.k=2");
    Node *value = NULL;
    Node *parent = root;
    Node *target = root;
    if (!document_parse(arena, place.origin, equals + 1, strlen(equals + 1), &value, error)) return false;
    forget_lines(value);
    bool is_of_model = false;
    for (int depth = 1; key; depth++) {
        const char *part = strsep(&key, ".");
        if (!*part || depth > MAX_DEPTH)
            return REFUSE_AT(&place, error, "the key must be up to %d names joined by dots", MAX_DEPTH);
        is_of_model |= depth == 1 && same_word(part, "model");
        const bool is_axis = depth == 3 && parent == node_child(root, "axes");
        if (is_axis && target->kind == NODE_LIST && strspn(part, "0123456789") == 0)
            spell_out_values(arena, target);
        parent = target;
        target = reach(arena, parent, part, is_of_model && depth > 2, &place, error);
        if (!target) return false;
    }
    value->key = target->key;
    value->next = target->next;
    *target = *value;
    if (parent->kind != NODE_MAP) return true;
    if (value->kind != NODE_EMPTY)
        remove_rivals(parent, target->key);
    else if (value->text && parent != node_child(root, "measure"))
        remove_child(parent, target->key); /* KEY=null */
    return true;
}
