/* A merge, as rank 0 sees it: the finish of a run, with shards in the place of the work file. */
#include "cluster/master.h"
#include "store/shards.h"
#include <unistd.h>

static void lead_merge(Master *master, void *context)
{
    const ShardSet *set = context;
    master_finish(master, &set->provenance, set->fingerprint);
}

static void lead_team(Master *master, ShardSet *set)
{
    const Briefing head = {.route = master->request->route,
                           .map_format = set->study->map_format,
                           .tiling = set->tiling,
                           .shards = set->tiling.shards,
                           .is_reduced = set->source != set->study,
                           .shard_fingerprint = set->fingerprint};
    Buffer briefing = {0};
    buffer_add(&briefing, &head, offsetof(Briefing, texts));
    buffer_add(&briefing, set->study->text, strlen(set->study->text) + 1);
    for (int i = 0; i < head.shards; i++) buffer_add(&briefing, set->paths[i], strlen(set->paths[i]) + 1);
    SlabSource source = slab_source(set->source, set->tiling.tile_points, 1);
    source.shards = set->paths;
    source.shard_tiling = set->tiling;
    master_lead(master, &briefing, source, lead_merge, set);
    buffer_free(&briefing);
}

/* The shards hold every point, so the output's own work file is not needed.  It goes once the map is whole. */
static bool may_replace_work_file(Master *master, const Tiling *tiling)
{
    MapFile file;
    PartKind kind = PART_NONE;
    const bool examined =
        output_examine_part(&master->output, master->study, tiling, &file, &kind, master->error);
    map_release(&file);
    return examined && (kind != PART_UNREADABLE || output_set_part_aside(&master->output, master->error));
}

static bool merge_set(Master *master, ShardSet *set)
{
    Progress *progress = master->progress;
    Provenance *provenance = &set->provenance;
    master->study = set->study;
    if (!master_open_output(master, &provenance->tiling)) return false;
    if (master->output.already_finished) return true;
    if (!may_replace_work_file(master, &provenance->tiling)) return false;
    history_add(provenance->history, sizeof provenance->history, master->request->output.command);
    progress->total = set->source->layout.grid.points * set->study->layout.directions;
    lead_team(master, set);
    if (progress->stage == STAGE_FINISHED)
        unlink(master->output.part.text);
    else
        master_explain_end(
            master, phrase("%.0f %% of the map is finished", floor(100 * progress->finish_share)).text, NULL);
    return progress->stage == STAGE_FINISHED;
}

bool merge_as_master(Link *link, const char *const *shards, int count, const RunRequest *request,
                     Progress *progress, Error *error)
{
    Master master;
    ShardSet set = {0};
    const bool merged = master_begin(&master, link, request, progress, &(Isa){0}, error) &&
                        shards_open(&set, shards, count, request->output.warnings, error) &&
                        merge_set(&master, &set);
    master_end(&master);
    shards_close(&set);
    return merged;
}
