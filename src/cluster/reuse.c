/* `--reuse`: before anything is computed, rank 0 saves the points that earlier maps have. */
#include "base/version.h"
#include "cluster/master.h"
#include "store/committer.h"
#include "store/old_map.h"
#include <stdlib.h>

bool check_reused_maps(const Master *master)
{
    const RunRequest *request = master->request;
    bool sound = true;
    for (int i = 0; sound && i < request->reuse_count; i++) {
        const char *path = request->reuse[i];
        if (is_same_file(path, request->output.path) ||
            is_same_file(path, work_path_of(request->output.path).text))
            return REFUSE(master->error,
                          "--reuse: %s is the output itself; give the new map another name with -o", path);
        OldMap old;
        sound = old_map_open(&old, path, master->study, master->error);
        old_map_close(&old);
    }
    return sound;
}

/* The committer's thread writes this, and it is read once that has ended. */
typedef struct {
    bool failed;
    Error error;
} Commits;

static void ignore_commit(void *context, int64_t tile, bool whole, const int64_t *gained, bool last)
{
    (void)context;
    (void)tile;
    (void)whole;
    (void)gained;
    (void)last;
}

static void note_lost_tile(void *context, const Error *error) { *(Commits *)context = (Commits){true, *error}; }

static int64_t count_done(Packed values)
{
    int64_t counts[STATUS_COUNT] = {0};
    tally_statuses(packed_statuses(values), packed_status_count(values), counts);
    return points_done(counts);
}

static bool copy_tiles(Master *master, const Work *work, OldMap *old, Committer *committer, Error *error)
{
    const Tiling *tiling = work_tiling(work);
    Tile *tile = tile_allocate(master->study, tiling, 0);
    bool copied = tile || OUT_OF_MEMORY(error);
    for (int64_t number = next_tile_of_ours(tiling, 0); copied && number < tiling->tiles && !master->stopping;
         number = next_tile_of_ours(tiling, number + 1)) {
        tile->number = number;
        const Packed values = tile_values(master->study, tiling, tile);
        copied = tile_file_read(&work->tiles, tile, &(TileState){TILE_ABSENT}, error);
        const int64_t before = count_done(values);
        copied = copied && old_map_copy(old, values, error);
        const int64_t gained = count_done(values) - before;
        if (copied && gained) copied = committer_save(committer, tile, error);
        master->progress->reused += gained;
        master_listen(master, 0);
    }
    free(tile);
    return copied;
}

static bool note_other_numerics(Work *work, const OldMap *old, Error *error)
{
    const Provenance *made = &old->file.provenance;
    const char *isa = isa_names[work->study->system.isa];
    if (made->numerics == NUMERICS_VERSION && same_text(made->isa, isa)) return true;
    const Phrase note =
        phrase("points computed with numerics %d on %s are copied from %.200s, and continued by pendsweep %s "
               "with numerics %d on %s",
               made->numerics, made->isa, old->file.path, pendsweep_release, NUMERICS_VERSION, isa);
    return work_note_mixture(work, note.text, error);
}

static bool reuse_map(Master *master, Work *work, const char *path, Error *error)
{
    const int64_t before = master->progress->reused;
    const CommitListener listener = {
        .committed = ignore_commit, .failed = note_lost_tile, .context = &(Commits){0}};
    const Commits *commits = listener.context;
    OldMap old;
    Committer *committer =
        old_map_open(&old, path, master->study, error) ? committer_start(&work->tiles, listener, error) : NULL;
    bool reused = committer && copy_tiles(master, work, &old, committer, error);
    committer_end(committer);
    if (commits->failed) *error = commits->error;
    reused &= !commits->failed;
    if (reused && master->progress->reused > before) {
        master_note_advance(master);
        reused = note_other_numerics(work, &old, error);
    } else if (reused && work->is_new && !master->stopping && work_tiling(work)->shards == 1) {
        tell(master->request->output.warnings,
             "--reuse: %s adds no point; values must be equal to the last digit", path);
    }
    old_map_close(&old);
    return reused;
}

bool reuse_maps(Master *master, Work *work)
{
    Error why;
    for (int i = 0; i < master->request->reuse_count && !master->stopping; i++)
        if (!reuse_map(master, work, master->request->reuse[i], &why)) master_fail(master, &why);
    work->is_new &= !master->progress->reused;
    return !master->failed;
}
