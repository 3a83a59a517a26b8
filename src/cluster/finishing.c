/* The last stage of a run or a merge: every thread compresses slabs, and rank 0 puts them into the map. */
#include "cluster/master.h"
#include "store/shards.h"

/* For a member that cannot read the slab itself. */
static bool load_slab(Master *master, const Member *member, int64_t slab, Buffer *message)
{
    if (member->direct) return true;
    Packed values = slab_points(&master->finish.chunking, slab);
    const size_t size = packed_size(values.layout, values.count);
    values.bytes = buffer_room(message, size);
    Error why;
    bool sound = true;
    if (!(values.bytes || OUT_OF_MEMORY(&why)) ||
        !slab_read(&master->relay_reader, slab, values, &sound, &why)) {
        master_fail(master, &why);
        return false;
    }
    message->size += size;
    master->phase.broken_off |= !sound;
    return sound;
}

static void note_slab(Master *master, Receipt receipt)
{
    master->phase.broken_off |= receipt.kind == RECEIPT_DAMAGED;
}

static bool write_slabs(Master *master)
{
    const Finish *finish = &master->finish;
    const Phase compressing = {.kind = TASK_COMPRESS, .load = load_slab, .note = note_slab};
    if (!master_begin_phase(master, compressing, finish->chunking.slabs)) return false;
    for (int64_t slab = 0; slab < finish->chunking.slabs; slab++)
        if (!finish->written[slab]) schedule_add(&master->phase.schedule, slab, 0);
    master->relay_reader = slab_reader_for(&master->worker.shop.source);
    const bool written = master_dispatch(master);
    slab_reader_close(&master->relay_reader);
    return written;
}

/* The last slab is read even after a stop, so that a small map is not left a moment before its end. */
static bool read_back(Master *master)
{
    Finish *finish = &master->finish;
    Error why;
    for (int64_t left = finish->chunking.slabs - finish->record.slabs_read_back; left > 0; left--) {
        master_listen(master, 0);
        if (master->stopping && left > 1) return false;
        if (!finish_read_back(finish, &why)) {
            master_fail(master, &why);
            return false;
        }
        master->progress->finish_share = finish_share(finish);
        master_show_progress(master);
    }
    return true;
}

/* Whether what the slabs were read from is still what the finish began with. */
static bool source_is_unchanged(const SlabSource *source, uint32_t fingerprint, Error *error)
{
    if (source->work) return tile_file_check_claim(source->work, error);
    return fingerprint_of_files(source->shards, source->shard_tiling.shards) == fingerprint ||
           FAIL(error, "a shard has changed during the merge; merge again once all are finished");
}

static bool publish_map(Master *master, uint32_t source)
{
    Error why;
    const bool ours = source_is_unchanged(&master->worker.shop.source, source, &why);
    if (!ours) finish_discard(&master->finish);
    if (ours && finish_publish(&master->finish, &why)) return true;
    master->failed = false; /* this is the graver cause */
    master_fail(master, &why);
    return false;
}

FinishOutcome master_finish(Master *master, const Provenance *provenance, uint32_t source)
{
    Finish *finish = &master->finish;
    Progress *progress = master->progress;
    Error why;
    const Study *study = master->worker.shop.source.chunking.study;
    const Tiling *tiling = &provenance->tiling;
    Provenance own = *provenance;
    own.tiling = tiling_of(study, tiling->tile_points, tiling->shard, tiling->shards);
    if (!finish_open(finish, master->output.map.text, study, &own, source, &why)) {
        finish_discard(finish);
        master_fail(master, &why);
        return FINISH_ENDED_EARLY;
    }
    progress->finish_resumed = finish_share(finish);
    progress->finish_share = progress->finish_resumed;
    master_enter_stage(master, STAGE_COMPRESSING);
    if (write_slabs(master) && read_back(master)) {
        if (!publish_map(master, source)) return FINISH_ENDED_EARLY;
        memcpy(progress->counts, finish->record.counts, sizeof progress->counts);
        progress->total = points_done(progress->counts);
        progress->thing = thing_counted(study);
        progress->stage = STAGE_FINISHED;
        master->failed = false; /* a rank lost at the last moment no longer matters */
        return FINISH_PUBLISHED;
    }
    /* After a failure the map's room is given back, since a full disk is the likeliest cause. */
    const bool worth_keeping =
        !finish->spoilt && (!master->failed || master->error->outcome == OUTCOME_STOPPED);
    if (!worth_keeping) {
        finish_discard(finish);
    } else if (!finish_suspend(finish, &why)) {
        tell(master->request->output.warnings, "%s; the finish will begin again", why.message);
        progress->finish_share = 0;
    } else if (progress->finish_share > progress->finish_resumed) {
        master_note_advance(master);
    }
    return master->phase.broken_off && !master->failed ? FINISH_FOUND_DAMAGE : FINISH_ENDED_EARLY;
}
