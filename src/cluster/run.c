/* A run, as rank 0 sees it: check the saved tiles, compute the others, and finish the map. */
#include "base/checksum.h"
#include "cluster/master.h"
#include "store/work.h"
#include <stdlib.h>
#include <unistd.h>

static const TileFile *work_file(const Master *master) { return master->worker.shop.source.work; }

/* ---- Checking ---- */

static void note_checked_tile(Master *master, Receipt receipt)
{
    master->tile_states[receipt.number] = receipt.kind == RECEIPT_DONE    ? TILE_WHOLE
                                          : receipt.kind == RECEIPT_BEGUN ? TILE_BEGUN
                                                                          : TILE_DAMAGED;
    Error why;
    if (receipt.kind == RECEIPT_DAMAGED && !tile_file_forget(work_file(master), receipt.number, &why))
        master_fail(master, &why);
}

static void schedule_check(void *schedule, int64_t tile) { schedule_add(schedule, tile, 0); }

/* Learns the state of every tile, and counts the saved points. */
static bool check_tiles(Master *master, int64_t *damaged)
{
    const TileFile *work = work_file(master);
    const int64_t tiles = work->address.tiling.tiles;
    Progress *progress = master->progress;
    memset(master->tile_states, TILE_ABSENT, (size_t)tiles);
    memset(progress->counts, 0, sizeof progress->counts);
    if (!master_begin_phase(master, (Phase){.kind = TASK_CHECK, .note = note_checked_tile}, tiles))
        return false;
    Error why;
    if (!tile_file_each_marked(work, schedule_check, &master->phase.schedule, &why)) master_fail(master, &why);
    master_enter_stage(master, STAGE_CHECKING);
    const bool checked = master_dispatch(master);
    *damaged = 0;
    for (int64_t tile = 0; tile < tiles; tile++) *damaged += master->tile_states[tile] == TILE_DAMAGED;
    progress->resumed = points_done(progress->counts);
    if (*damaged && !tile_file_note_complete(work, false, &why)) master_fail(master, &why);
    return checked && !master->failed;
}

/* ---- Computing ---- */

static bool load_begun_tile(Master *master, const Member *member, int64_t number, Buffer *message)
{
    (void)member;
    if (master->tile_states[number] != TILE_BEGUN) return true;
    const TileFile *work = work_file(master);
    const size_t size = tile_size(master->study, &work->address.tiling, number);
    Tile *tile = buffer_room(message, size);
    if (tile) *tile = (Tile){.number = number};
    Error why;
    TileState state = TILE_BEGUN; /* if it is damaged after all, it comes back empty and is computed whole */
    const bool read = (tile || OUT_OF_MEMORY(&why)) && tile_file_read(work, tile, &state, &why);
    if (read)
        message->size += size;
    else
        master_fail(master, &why);
    return read;
}

static void note_computed_tile(Master *master, Receipt receipt)
{
    if (receipt.kind == RECEIPT_PUT_OFF) return;
    master->tile_states[receipt.number] = receipt.kind == RECEIPT_DONE ? TILE_WHOLE : TILE_BEGUN;
    master_note_advance(master);
}

static bool compute_tiles(Master *master, Work *work)
{
    const Tiling *tiling = work_tiling(work);
    const Phase computing = {.kind = TASK_COMPUTE, .load = load_begun_tile, .note = note_computed_tile};
    if (!master_begin_phase(master, computing, tiling->tiles)) return false;
    Schedule *schedule = &master->phase.schedule;
    for (int64_t tile = next_tile_of_ours(tiling, 0); tile < tiling->tiles;
         tile = next_tile_of_ours(tiling, tile + 1))
        if (master->tile_states[tile] != TILE_WHOLE) schedule_add(schedule, tile, 0);
    Error why;
    if (schedule->waiting) {
        study_tell_warnings(master->study, master->request->output.warnings);
        if (!work_match_numerics(work, &why)) master_fail(master, &why);
        master_enter_stage(master, STAGE_COMPUTING);
    }
    const bool computed = master_dispatch(master);
    if (computed && !tile_file_note_complete(&work->tiles, true, &why)) master_fail(master, &why);
    return computed && !master->failed;
}

static bool complete_work(Master *master, Work *work)
{
    int64_t damaged = 0;
    if (!reuse_maps(master, work)) return false;
    if (!work->is_new && !check_tiles(master, &damaged)) return false;
    if (damaged)
        tell(master->request->output.warnings, "%lld tiles of %s are damaged, and will be recomputed",
             (long long)damaged, work->header.path);
    return compute_tiles(master, work);
}

/* ---- The whole run ---- */

static FinishOutcome finish_map(Master *master, const Work *work)
{
    const Provenance *provenance = &work->header.provenance;
    if (master->stopping) return FINISH_ENDED_EARLY;
    return master_finish(master, provenance, checksum(0, provenance->history, strlen(provenance->history)));
}

static void report_fresh_damage(Master *master, const Work *work)
{
    int64_t damaged = 0;
    if (!check_tiles(master, &damaged)) return;
    Error why;
    if (damaged)
        error_set(&why, OUTCOME_STOPPED, "%lld tiles were damaged on the disk during this run",
                  (long long)damaged);
    else
        error_set(&why, OUTCOME_FAILED,
                  "%s did not read the same twice; the disk may be faulty, or need --route master",
                  work->header.path);
    master_fail(master, &why);
}

/* The finish checks every tile, so complete work goes straight to it. */
static void lead_run(Master *master, void *context)
{
    Work *work = context;
    if (!master->request->no_finish && tile_file_is_noted_complete(&work->tiles) &&
        finish_map(master, work) != FINISH_FOUND_DAMAGE)
        return;
    if (!complete_work(master, work)) return;
    if (master->request->no_finish)
        master->progress->stage = STAGE_LEFT_COMPLETE;
    else if (finish_map(master, work) == FINISH_FOUND_DAMAGE)
        report_fresh_damage(master, work);
}

static void lead_team(Master *master, Work *work)
{
    const RunRequest *request = master->request;
    const Study *study = master->study;
    const bool is_unsafe = request->route == ROUTE_AUTO && !allows_shared_writing(work->tiles.descriptor);
    const Buffer object = study_kernel_object(study);
    Axis *columns[MAX_COLUMNS];
    const int stored = master->link->size > 1 ? study_stored_columns(study, columns) : 0;
    size_t cases_size = 0;
    for (int i = 0; i < stored; i++) cases_size += sizeof(double) * (size_t)columns[i]->count;
    const Briefing head = {.route = is_unsafe ? ROUTE_MASTER : request->route,
                           .map_format = study->map_format,
                           .tiling = *work_tiling(work),
                           .work = work->tiles.address,
                           .isa = study->system.isa,
                           .cases_size = cases_size,
                           .object_size = object.size};
    Buffer briefing = {0};
    buffer_add(&briefing, &head, offsetof(Briefing, texts));
    for (int i = 0; i < stored; i++)
        buffer_add(&briefing, columns[i]->values, sizeof(double) * (size_t)columns[i]->count);
    buffer_add(&briefing, study->text, strlen(study->text) + 1);
    buffer_add(&briefing, object.bytes, object.size);
    master->tile_states = calloc((size_t)head.tiling.tiles, 1);
    briefing.failed |= !master->tile_states;
    SlabSource source = slab_source(study, head.tiling.tile_points, head.tiling.shards);
    source.work = &work->tiles;
    master_lead(master, &briefing, source, lead_run, work);
    buffer_free(&briefing);
}

static void say_what_is_saved(const Master *master, const Work *work)
{
    const Progress *progress = master->progress;
    const Error cause = *master->error;
    const Phrase saved =
        progress->stage == STAGE_COMPRESSING
            ? phrase("all points are saved in %.300s, and %.0f %% of the map is finished", work->header.path,
                     floor(100 * progress->finish_share))
            : phrase("%lld of %lld %ss are saved in %.300s", (long long)points_done(progress->counts),
                     (long long)progress->total, progress->thing, work->header.path);
    const char *of_long_lines = "a carried line is saved only when it is whole, there and back, and none was: "
                                "raise the time limit, or give "
                                "the carried axis fewer values or the points a shorter time";
    if (master->study->threshold)
        of_long_lines = "a threshold is saved only once it is found, and none was: raise the time limit, or "
                        "give its axis fewer values";
    if (master->study->reduction)
        of_long_lines =
            "a part of the reduced axis is saved only when it is whole, and none was: raise the time limit";
    if (master->failed && cause.outcome != OUTCOME_STOPPED)
        error_set(master->error, cause.outcome,
                  "%.800s; what was saved is kept, and the same command resumes it", cause.message);
    else
        master_explain_end(master, saved.text,
                           study_walks(master->study) && progress->stage == STAGE_COMPUTING && !master->failed
                               ? of_long_lines
                               : NULL);
}

static bool run_work(Master *master, Work *work)
{
    Progress *progress = master->progress;
    progress->thing = thing_counted(master->study);
    progress->total = points_that_are_ours(work_tiling(work)) * master->study->layout.directions;
    lead_team(master, work);
    if (progress->stage == STAGE_FINISHED) {
        if (is_file_at(work->tiles.descriptor, master->output.part.text)) unlink(master->output.part.text);
        return true;
    }
    Error loss;
    if (!work_restore(work, &loss)) {
        *master->error = loss;
        return false;
    }
    if (progress->stage != STAGE_LEFT_COMPLETE) say_what_is_saved(master, work);
    return progress->stage == STAGE_LEFT_COMPLETE;
}

static bool run_study(Master *master)
{
    const RunRequest *request = master->request;
    Study *study = master->study;
    const int64_t tile_points = request->tile_points ? request->tile_points : usual_tile_points(study);
    const Tiling tiling = tiling_of(study, tile_points, request->shard, request->shards);
    const double tile_bytes = (double)tile_size(study, &tiling, 0);
    if (master->link->size > 1 && tile_bytes > INT_MAX)
        return REFUSE(
            master->error,
            "one tile has %s of results, and the limit between ranks is 2 GiB; shorten the carried axis, "
            "or run on one rank",
            readable_bytes(tile_bytes).text);
    if (!check_reused_maps(master) || !master_open_output(master, &tiling)) return false;
    if (master->output.already_finished) return true;
    /* New work should leave no file behind if the model does not compile.  Saved work may choose another
     * kernel. */
    const Listener *warnings = request->output.warnings;
    if (!path_exists(master->output.part.text) && !study_load_kernels(study, warnings, master->error))
        return false;
    Work work;
    bool done = work_open(&work, &master->output, study, &tiling, !request->no_finish, master->error);
    master->study = work.study;
    if (done && study->typed) work_choose_isa(&work);
    done = done && study_load_kernels(work.study, warnings, master->error) && run_work(master, &work);
    work_close(&work);
    return done;
}

bool run_as_master(Link *link, Study *study, const RunRequest *request, Progress *progress, Error *error)
{
    Master master;
    bool done = master_begin(&master, link, request, progress, &study->system.isa, error);
    if (done) {
        master.study = output_choose_reading(&request->output, study);
        done = run_study(&master);
        study->system.isa = master.study->system.isa;
    }
    master_end(&master);
    return done;
}
