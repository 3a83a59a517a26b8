/* `pendsweep status`. */
#include "cli/cli.h"
#include <stdio.h>

enum { JSON };
static const Option options[] = {[JSON] = {"json", NULL, "print JSON"}, {0}};

/* What one file holds. */
typedef struct {
    const char *path, *title, *identity, *thing;
    const char *state;
    const char *problem; /* if it cannot be read; then there is only the path */
    bool is_absent, is_finished, is_running, is_stopped;
    int shard, shards;
    int64_t points, counts[STATUS_COUNT];
} Standing;

static const char *kept(Arena *arena, const char *text) { return arena_copy(arena, text, strlen(text)); }

/* The map's name, given that or its work file's. */
static Path map_name_of(const char *path)
{
    Path output = path_with(path, "");
    char *dot = strrchr(output.text, '.');
    if (dot && same_text(dot, ".part")) *dot = 0;
    return output;
}

static bool read_standing(const char *path, Standing *standing, Arena *arena, Error *error)
{
    const Path part = work_path_of(map_name_of(path).text);
    const Path output = follow_links(map_name_of(path).text);
    *standing = (Standing){.path = path, .is_absent = !path_exists(part.text) && !path_exists(output.text)};
    if (standing->is_absent && path_exists(path_with(output.text, ".tmp").text))
        return REFUSE(error, "%s is not there yet, as its merge %s", output.text,
                      output_is_locked(output.text) ? "is running" : "was stopped; run that again to go on");
    /* The work file may turn into the map between the two tries. */
    MapFile file;
    if (!map_open(&file, part.text, error) && (path_exists(part.text) || !map_open(&file, output.text, error)))
        return false;
    const bool read = (file.intact || REFUSE(error, "%s is damaged, altered or not a map", file.path)) &&
                      count_statuses(&file, standing->counts, error);
    if (read) {
        const Tiling *tiling = &file.provenance.tiling;
        standing->path = kept(arena, file.path);
        standing->title = kept(arena, file.study->title);
        standing->identity = kept(arena, file.study->identity);
        standing->thing = thing_counted(file.study);
        standing->shard = tiling->shard;
        standing->shards = tiling->shards;
        standing->points = points_that_are_ours(tiling) * file.study->layout.directions;
        standing->is_finished = !file.is_work;
        standing->is_running = file.is_work && output_is_locked(output.text);
        standing->is_stopped =
            file.is_work && !standing->is_running && points_done(standing->counts) != standing->points;
        standing->state = standing->is_finished  ? "finished"
                          : standing->is_running ? "running"
                          : standing->is_stopped ? "stopped"
                                                 : "uncompressed";
    }
    map_release(&file);
    return read && (!arena->failed || OUT_OF_MEMORY(error));
}

static Phrase progress_of(const Standing *standing)
{
    const int64_t done = points_done(standing->counts);
    return phrase("%lld of %lld %ss done (%.1f %%), %s", (long long)done, (long long)standing->points,
                  standing->thing, standing->points ? 100 * (double)done / (double)standing->points : 100,
                  describe_failures(standing->counts).text);
}

/* Members of a JSON object. */
static void print_counts(const Standing *standing)
{
    const int64_t done = points_done(standing->counts);
    printf("\"points\": %lld, \"done\": %lld, \"failed\": %lld, \"complete\": %s, \"running\": %s, ",
           (long long)standing->points, (long long)done, (long long)(done - standing->counts[STATUS_OK]),
           standing->is_finished ? "true" : "false", standing->is_running ? "true" : "false");
    if (standing->state)
        printf("\"state\": \"%s\", \"shard\": %d, \"shards\": %d, ", standing->state, standing->shard,
               standing->shards);
    printf("\"statuses\": {");
    for (int status = STATUS_OK; status < STATUS_COUNT; status++)
        printf("%s\"%s\": %lld", status > STATUS_OK ? ", " : "", status_names[status],
               (long long)standing->counts[status]);
    printf("}");
}

static void print_one(const Standing *standing, bool json)
{
    if (json) {
        printf("{");
        print_counts(standing);
        printf("}\n");
        return;
    }
    printf("%s: %s\n%s: %s\n", standing->path, standing->title, standing->state, progress_of(standing).text);
    if (standing->shards > 1)
        printf("shard %d/%d\nthis is one shard of %d; give all their files to see which are missing\n",
               standing->shard, standing->shards, standing->shards);
}

/* ---- Several files ---- */

static void print_member(const char *key, const char *text)
{
    Text quoted = {0};
    text_add_quoted(&quoted, text);
    printf("\"%s\": %s", key, text_of(&quoted));
    text_free(&quoted);
}

static void print_line(const Standing *standing, bool json)
{
    if (!json) {
        if (standing->problem)
            printf("%s: %s\n", standing->path, standing->is_absent ? "not there" : standing->problem);
        else
            printf("%s: %s%s, %s\n", standing->path,
                   standing->shards > 1 ? phrase("shard %d/%d, ", standing->shard, standing->shards).text : "",
                   standing->state, progress_of(standing).text);
        return;
    }
    printf("{");
    print_member("path", standing->path);
    printf(", ");
    if (standing->problem)
        print_member("error", standing->problem);
    else
        print_counts(standing);
    printf("}");
}

static bool is_of_one_set(const Standing *a, const Standing *b)
{
    /* A file that could not be read has no identity. */
    return a->identity && b->identity && a->shards == b->shards && same_text(a->identity, b->identity);
}

typedef enum { SHARD_MISSING, SHARD_STOPPED, SHARD_IN_HAND } ShardState;

/* Of the set to which `member` belongs: for JSON one by one, and else as ranges that sbatch --array takes. */
static void list_shards(ShardState wanted, const Standing *all, int count, const Standing *member, bool json,
                        Text *list, Arena *arena)
{
    ShardState *state = TAKE(arena, ShardState, member->shards + 1);
    if (!state) return;
    state[member->shards] = SHARD_IN_HAND;
    for (const Standing *one = all; one < all + count; one++)
        if (is_of_one_set(one, member)) state[one->shard] = one->is_stopped ? SHARD_STOPPED : SHARD_IN_HAND;
    for (int shard = 0; shard < member->shards; shard++) {
        if (state[shard] != wanted) continue;
        const int first = shard;
        while (!json && state[shard + 1] == wanted) shard++;
        text_add(list, "%s%d%s", list->length ? "," : "", first,
                 shard > first ? phrase("-%d", shard).text : "");
    }
}

/* Whether an earlier file is the same shard, as a copy or under another path. */
static bool is_counted(const Standing *all, const Standing *one)
{
    for (const Standing *earlier = all; earlier < one; earlier++)
        if (is_of_one_set(earlier, one) && earlier->shard == one->shard) return true;
    return false;
}

/* Returns whether any shard is missing. */
static bool print_total(const Standing *all, int count, bool json, Arena *arena)
{
    Standing total = {.thing = "point", .is_finished = true};
    const Standing *first = NULL;
    bool is_one_set = true;
    for (const Standing *one = all; one < all + count; one++) {
        total.is_finished &= one->is_finished;
        if (one->problem) continue;
        if (!first) first = one;
        is_one_set &= is_of_one_set(first, one);
        if (is_counted(all, one)) continue;
        total.thing = one->thing;
        total.points += one->points;
        total.is_running |= one->is_running;
        for (int status = 0; status < STATUS_COUNT; status++) total.counts[status] += one->counts[status];
    }
    Text missing = {0};
    Text stopped = {0};
    if (first && is_one_set) {
        list_shards(SHARD_MISSING, all, count, first, json, &missing, arena);
        list_shards(SHARD_STOPPED, all, count, first, json, &stopped, arena);
    }
    const bool any_is_missing = missing.length;
    total.is_finished &= !any_is_missing;
    if (json) {
        print_counts(&total);
        printf(", \"missing\": %s%s%s}\n", is_one_set ? "[" : "null", text_of(&missing), is_one_set ? "]" : "");
    } else {
        printf("%s: %s\n", any_is_missing ? "in these files alone" : "total", progress_of(&total).text);
        if (!is_one_set)
            printf("these files are not the shards of one study\n");
        else if (first && first->shards > 1)
            printf("missing shards: %s\n", any_is_missing ? text_of(&missing) : "none");
        if (stopped.length && first->shards > 1) printf("stopped shards: %s\n", text_of(&stopped));
    }
    text_free(&stopped);
    text_free(&missing);
    return any_is_missing;
}

/* A pattern such as *.nc* also finds a map's work file, its lock and its temporary file. */
static bool is_repeat(const Words *paths, int which)
{
    Path name = map_name_of(paths->values[which]);
    char *dot = strrchr(name.text, '.');
    const bool is_companion = dot && (same_text(dot, ".lock") || same_text(dot, ".tmp"));
    if (is_companion) *dot = 0;
    for (int i = 0; i < (is_companion ? paths->count : which); i++)
        if (same_text(map_name_of(paths->values[i]).text, name.text)) return true;
    return false;
}

/* A file that is not there is no error if it may be a shard that has yet to start. */
static bool report_several(const Words *paths, bool json, Arena *arena, Error *error)
{
    Standing *all = TAKE(arena, Standing, paths->count);
    int count = 0;
    for (int i = 0; !arena->failed && i < paths->count; i++) {
        if (is_repeat(paths, i)) continue;
        Standing *one = &all[count++];
        if (!read_standing(paths->values[i], one, arena, error)) one->problem = kept(arena, error->message);
    }
    if (arena->failed) return OUT_OF_MEMORY(error);
    if (json) printf("{\"files\": [");
    for (int i = 0; i < count; i++) {
        if (json && i) printf(", ");
        print_line(&all[i], json);
    }
    if (json) printf("], ");
    const bool any_is_missing = print_total(all, count, json, arena);
    fflush(stdout);
    for (const Standing *one = all; one < all + count; one++)
        if (one->problem && !(one->is_absent && any_is_missing)) return REFUSE(error, "%s", one->problem);
    return true;
}

static bool status(const Arguments *arguments, Error *error)
{
    const Words *paths = &arguments->operands;
    const bool json = option_value(arguments, JSON);
    Arena arena = {0};
    Standing standing;
    const bool read = paths->count > 1 ? report_several(paths, json, &arena, error)
                                       : read_standing(paths->values[0], &standing, &arena, error);
    if (read && paths->count == 1) print_one(&standing, json);
    arena_free(&arena);
    return read;
}

const Command status_command = {
    .name = "status",
    .operands = "MAP.nc...",
    .summary = "Print the progress of finished, running or stopped maps, such as the shards of an array.",
    .options = options,
    .least_operands = 1,
    .most_operands = INT_MAX,
    .alone = status};
