/* Reads the names of a typed model: its file, coordinates, parameters, `let` and units.  read_equations.c reads
 * the rest. */
#include "base/basics.h"
#include "study/reader.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

const char *path_beside_study(Reader *reader, const Node *file)
{
    const char *slash = file->line && *file->text != '/' ? strrchr(file->origin, '/') : NULL;
    Text joined = {0};
    text_add(&joined, "%.*s%s", slash ? (int)(slash + 1 - file->origin) : 0, file->origin, file->text);
    const char *path = arena_copy(&reader->study->arena, text_of(&joined), joined.length);
    text_free(&joined);
    return path;
}

static bool read_model_file(Reader *reader, const Node *file)
{
    Arena *arena = &reader->study->arena;
    if (file->kind != NODE_TEXT)
        return REFUSE_AT(file, reader->error, "file must be the path of a YAML file that holds the model");
    const char *path = path_beside_study(reader, file);
    if (!path) return OUT_OF_MEMORY(reader->error);
    struct stat about;
    if (!stat(path, &about) && about.st_size > MAX_STUDY_BYTES / 2)
        return REFUSE_AT(file, reader->error, "%.400s is too large for a model; the limit is 512 KiB", path);

    Buffer bytes = {0};
    Node *root = NULL;
    const bool read =
        (buffer_add_file(&bytes, path) ||
         REFUSE_AT(file, reader->error, "cannot read the model %.400s: %s", path, strerror(errno))) &&
        document_parse(arena, path, (const char *)bytes.bytes, bytes.size, &root, reader->error);
    buffer_free(&bytes);
    reader->model =
        read && root->count == 1 && node_child(root, "model") ? root->first : root; /* as if cut from a study */
    return read;
}

static bool claim_name(Reader *reader, const Node *node, const char *name, Meaning definition)
{
    static const char *const taken[] = {"t", "duration", "degree", "degrees", NULL};
    Vocabulary *vocabulary = reader->study->vocabulary;
    if (!check_name(reader, node, name)) return false;
    const bool is_energy = same_text(name, "energy") && node_child(reader->model, "kinetic");
    if (is_reserved_name(name) || index_of(name, taken) >= 0 || is_energy)
        return REFUSE_AT(node, reader->error,
                         "'%s' has a meaning of its own in expressions; choose another name", name);
    if (vocabulary_find(vocabulary, name))
        return REFUSE_AT(
            node, reader->error,
            "'%s' is already the name of a coordinate, a rate, a parameter or a `let`; choose another", name);
    definition.place = node;
    vocabulary_add(vocabulary, name, definition);
    return true;
}

/* One name may stand without the brackets of a list. */
static const Node *first_item(const Node *list)
{
    return !list ? NULL : list->kind == NODE_TEXT ? list : list->first;
}
static const Node *next_item(const Node *list, const Node *item) { return item == list ? NULL : item->next; }

static bool check_list_of_names(Reader *reader, const Node *list)
{
    bool are_names = !list || list->kind != NODE_MAP;
    for (const Node *item = first_item(list); item; item = next_item(list, item))
        are_names &= item->kind == NODE_TEXT;
    return are_names || REFUSE_AT(list, reader->error, "%s must be a list of names, such as [a, b]", list->key);
}

/* They take their final numbers once their orders are known. */
static bool read_coordinates(Reader *reader, Typed *typed)
{
    const Node *list = node_child(reader->model, "coordinates");
    if (!check_list_of_names(reader, list)) return false;
    if (!first_item(list))
        return REFUSE_AT(list ? list : reader->model, reader->error,
                         "the model has no coordinates; list them, as in coordinates: [x]");
    if (list->count > MAX_COORDINATES)
        return REFUSE_AT(list, reader->error, "the model has %d coordinates; the limit is %d", list->count,
                         MAX_COORDINATES);
    for (const Node *item = first_item(list); item; item = next_item(list, item)) {
        if (!claim_name(reader, item, item->text,
                        (Meaning){.input = {.source = FROM_MOTION, .index = typed->size}}))
            return false;
        typed->coordinates[typed->size++] = item->text;
    }
    for (int i = 0; i < typed->size; i++) {
        const Phrase rate = phrase("%s_dot", typed->coordinates[i]);
        if (vocabulary_find(typed->vocabulary, rate.text))
            return REFUSE_AT(
                list, reader->error,
                "'%s' is another spelling of %s', and so cannot be a coordinate; choose another name",
                rate.text, typed->coordinates[i]);
        vocabulary_add_input(typed->vocabulary, rate.text, FROM_MOTION + 1, i);
    }
    return true;
}

static bool read_angles(Reader *reader, Typed *typed)
{
    const Node *list = node_child(reader->model, "angles");
    if (!check_list_of_names(reader, list)) return false;
    int count = 0;
    for (const Node *item = first_item(list); item; item = next_item(list, item)) {
        const int i = read_word(item, "coordinate", typed->coordinates, reader->error);
        if (i < 0) return false;
        if (index_of(typed->coordinates[i], typed->angles) >= 0)
            return REFUSE_AT(item, reader->error, "duplicate angle '%s'; keep one of them", item->text);
        typed->angles[count++] = typed->coordinates[i];
    }
    return true;
}

static int by_key(const void *a, const void *b)
{
    return strcmp((*(const Node *const *)a)->key, (*(const Node *const *)b)->key);
}

int sorted_entries(Reader *reader, const char *key, int most, const Node **entries)
{
    const Node *map = node_child(reader->model, key);
    if (!map || map->kind == NODE_EMPTY) return 0;
    if (map->kind != NODE_MAP)
        node_error(map, reader->error, "%s must be a map of 'name: value', with a space after each colon", key);
    else if (map->count > most)
        node_error(map, reader->error, "the model has %d entries in `%s`; the limit is %d", map->count, key,
                   most);
    if (map->kind != NODE_MAP || map->count > most) return -1;
    int count = 0;
    for (const Node *entry = map->first; entry; entry = entry->next) {
        if (!node_check_slip(entry, reader->error)) return -1;
        entries[count++] = entry;
    }
    qsort(entries, (size_t)count, sizeof(const Node *), by_key);
    return count;
}

/* One that has no default must be given by the study. */
static bool read_parameters(Reader *reader, Typed *typed)
{
    const Node *entries[MAX_PARAMETERS];
    const int count = sorted_entries(reader, "parameters", MAX_PARAMETERS, entries);
    if (count < 0) return false;
    Setting *settings = TAKE(&reader->study->arena, Setting, count + 1);
    if (!settings) return OUT_OF_MEMORY(reader->error);
    for (int i = 0; i < count; i++) {
        const Node *entry = entries[i];
        if (!claim_name(reader, entry, entry->key, (Meaning){.input = {.source = FROM_PARAMETER, .index = i}}))
            return false;
        if (entry->kind > NODE_TEXT)
            return REFUSE_AT(entry, reader->error,
                             "%s is a list or a map; a parameter takes one number or expression", entry->key);
        const bool has_default = entry->kind == NODE_TEXT;
        typed->parameter_names[i] = entry->key;
        settings[i] = (Setting){.name = entry->key,
                                .units = "1",
                                .meaning = entry->key,
                                .preset = {has_default ? entry->text : NULL},
                                .required = !has_default};
    }
    typed->model.parameters = settings;
    typed->parameter_count = count;
    return true;
}

static bool read_lets(Reader *reader)
{
    const Node *entries[MAX_LETS];
    const int count = sorted_entries(reader, "let", MAX_LETS, entries);
    for (int i = 0; i < count; i++) {
        if (entries[i]->kind != NODE_TEXT)
            return REFUSE_AT(entries[i], reader->error, "%.60s must be one expression", entries[i]->key);
        if (!claim_name(reader, entries[i], entries[i]->key, (Meaning){.text = entries[i]->text})) return false;
    }
    return count >= 0;
}

static const char *units_of(Reader *reader, const char *name)
{
    const Node *node = node_exact_child(node_child(reader->model, "units"), name);
    if (!node || node->kind != NODE_TEXT || !*node->text) return "1";
    if (degree_units(node->text))
        warn_at(reader, node,
                "the units of %s are only a label; its numbers are radians unless they are written with deg",
                name);
    return node->text;
}

/* For coordinates that have their final numbers. */
static bool read_units(Reader *reader, Typed *typed)
{
    const char *known[MAX_COORDINATES + MAX_PARAMETERS + 3] = {"t", "energy"};
    int count = 2;
    for (int i = 0; i < typed->size; i++) {
        known[count++] = typed->coordinates[i];
        typed->units[i] = units_of(reader, typed->coordinates[i]);
        typed->is_angle[i] = index_of(typed->coordinates[i], typed->angles) >= 0;
    }
    for (Setting *setting = (Setting *)typed->model.parameters; setting->name; setting++) {
        known[count++] = setting->name;
        setting->units = units_of(reader, setting->name);
    }
    typed->model.time_units = units_of(reader, "t");
    typed->model.energy_units = units_of(reader, "energy");
    const Node *entries[COUNT_OF(known)];
    const int given = sorted_entries(reader, "units", COUNT_OF(known), entries);
    for (int i = 0; i < given; i++) {
        const Node *entry = entries[i];
        if (index_of(entry->key, known) < 0)
            return REFUSE_AT(entry, reader->error, "unknown name '%.60s' in units; %s", entry->key,
                             suggest(entry->key, known).text);
        if (entry->kind > NODE_TEXT || (entry->text && (*entry->text == '@' || strlen(entry->text) > 60)))
            return REFUSE_AT(entry, reader->error, "the units of %s must be a short text, such as kg or m/s",
                             entry->key);
    }
    return given >= 0;
}

bool read_typed_model(Reader *reader, const Node *node)
{
    static const char *const keys[] = {"name",         "coordinates", "angles",    "parameters",  "let",
                                       "equations",    "kinetic",     "potential", "dissipation", "forces",
                                       "drive_period", "about",       "parts",     "units",       NULL};
    Study *study = reader->study;
    const Node *file = node_child(node, "file");
    reader->model = node;
    if (file && node->count > 1)
        return REFUSE_AT(
            file, reader->error,
            "a model from a file takes no other keys; set its parameters under the study's own `parameters`");
    if ((file && !read_model_file(reader, file)) ||
        !node_check_keys(reader->model, "the model", keys, reader->error) || !give_vocabulary(reader))
        return false;
    Typed *typed = TAKE(&study->arena, Typed, 1);
    if (!typed) return OUT_OF_MEMORY(reader->error);
    const Node *name = node_child(reader->model, "name");
    if (name && name->kind > NODE_TEXT)
        return REFUSE_AT(name, reader->error, "name must be text; put it in quotes");
    typed->model.name = name && name->kind == NODE_TEXT && *name->text ? name->text : any_typed_model.name;
    typed->vocabulary = study->vocabulary;
    typed->graph = study->vocabulary->graph;
    study->typed = typed;
    study->system.model = &typed->model;
    return read_coordinates(reader, typed) && read_angles(reader, typed) && read_parameters(reader, typed) &&
           read_lets(reader) && read_equations(reader) && read_units(reader, typed) &&
           (describe_typed(typed, &study->arena) || OUT_OF_MEMORY(reader->error));
}
