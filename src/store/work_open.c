/* Decides what an existing output means for a run, and starts, resumes or salvages its work file. */
#include "base/checksum.h"
#include "base/version.h"
#include "store/work.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_HEADER = 1 << 15 };

double work_bytes(const Study *study, const Tiling *tiling)
{
    double bytes = 2 * SMALLEST_HEADER + (double)strlen(study->text) + 4 * (double)tiling->tiles;
    for (int i = 0; i < study->grid.rank; i++) bytes += 8 * (double)study->grid.axes[i].count;
    for (int i = 0; i < study->layout.dimension_count; i++) bytes += 4.0 * study->layout.dimensions[i].length;
    return bytes + bytes_per_point(&study->layout) * (double)points_that_are_ours(tiling);
}

double map_bytes(const Study *study, const Tiling *tiling)
{
    const double others = tiling->shards > 1 ? 0.01 * (double)tiling->points : 0; /* their status */
    return 1.01 * work_bytes(study, tiling) + others + 4096.0 * study->layout.output_count;
}

static bool is_same_work(const MapFile *file, const Study *study, const Tiling *tiling)
{
    return file->intact && same_text(file->study->identity, study->identity) &&
           file->provenance.tiling.shard == tiling->shard && file->provenance.tiling.shards == tiling->shards;
}

static bool refuse_other(const MapFile *file, const Study *study, Error *error)
{
    const char *advice = "choose another output, or replace it with --overwrite";
    if (!same_text(file->study->identity, study->identity))
        return REFUSE(error, "%s belongs to another study ('%.100s'); %s", file->path, file->study->title,
                      advice);
    if (!file->intact) return REFUSE(error, "%s has been altered; %s", file->path, advice);
    return REFUSE(error, "%s holds shard %d/%d of this study; %s", file->path, file->provenance.tiling.shard,
                  file->provenance.tiling.shards, advice);
}

static bool check_finished_map(Work *work, const WorkRequest *request, Error *error)
{
    MapFile map;
    Error why;
    if (request->overwrite || !path_exists(request->output)) return true;
    if (!map_open(&map, request->output, &why))
        return REFUSE(error, "%.800s; choose another output, or replace it with --overwrite", why.message);
    work->already_finished = !path_exists(path_with(request->output, ".part").text);
    const bool passed = is_same_work(&map, work->study, &request->tiling) && !map.is_work
                            ? !work->already_finished || count_statuses(&map, work->counts, error)
                            : refuse_other(&map, work->study, error);
    map_release(&map);
    return passed;
}

static bool create_empty(Work *work, const WorkRequest *request, const char *path, Error *error)
{
    const Study *study = work->study;
    const double bytes = work_bytes(study, &request->tiling),
                 finished = request->will_finish ? map_bytes(study, &request->tiling) : 0;
    const double apparent =
        bytes_per_point(&study->layout) * (double)study->grid.points; /* a shard's file has holes */
    if (!check_room(request->output, bytes + finished, MAX(MAX(bytes, finished), apparent), error))
        return false;
    MapFile *file = &work->file;
    *file = (MapFile){.id = -1, .is_work = true, .study = study, .provenance = {.numerics = NUMERICS_VERSION}};
    if (request->inherited)
        file->provenance = *request->inherited;
    else
        snprintf(file->provenance.isa, sizeof file->provenance.isa, "%s", isa_names[study->system.isa]);
    file->provenance.tiling = request->tiling;
    file->provenance.seal = checksum(0, study->text, strlen(study->text));
    history_add(file->provenance.history, sizeof file->provenance.history, request->command);
    snprintf(file->path, sizeof file->path, "%s", path);
    return map_create(file, error) && map_close(file, error) && work_forget_tiles(work, error);
}

/* A new header may fit the old data; the checksums then prove which tiles are this study's. */
static bool copy_data(const char *from, const char *to, Error *error)
{
    char block[SMALLEST_HEADER], header[SMALLEST_HEADER];
    const int source = open(from, O_RDONLY | O_CLOEXEC), target = open(to, O_RDWR | O_CLOEXEC);
    bool copied = source >= 0 && target >= 0, in_header = true;
    ssize_t room = 0;
    for (off_t at = 0; copied && (room = pread(target, header, sizeof header, at)) > 0; at += room) {
        in_header = in_header && (header[0] || memcmp(header, header + 1, (size_t)room - 1) != 0);
        const ssize_t count = in_header ? 0 : pread(source, block, (size_t)room, at);
        copied = count >= 0 && pwrite(target, block, (size_t)count, at) == count;
    }
    if (!copied) error_set(error, OUTCOME_FAILED, "cannot copy %s: %s", from, strerror(errno));
    if (source >= 0) close(source);
    if (target >= 0) close(target);
    return copied;
}

static bool salvage(Work *work, const WorkRequest *request, const char *part, Error *error)
{
    struct stat about;
    const int64_t tiles = work->tiles_left;
    int64_t damaged = 0;
    Provenance *provenance = &work->file.provenance;
    history_add(provenance->history, sizeof provenance->history,
                "tiles from before this come from a work file whose header was lost, and with it their release "
                "and instruction set");
    if (!copy_data(part, work->file.path, error) || !map_reopen_for_writing(&work->file, error) ||
        !map_rewrite_history(&work->file, error) || !work_verify(work, &damaged, error) ||
        !map_close(&work->file, error))
        return false;
    const bool holds_no_tiles = !stat(part, &about) && about.st_size <= SMALLEST_HEADER;
    if (work->tiles_left == tiles && !holds_no_tiles && !request->overwrite)
        return REFUSE(error,
                      "%s is damaged or foreign, and holds no sound tile of this study; move it away, or "
                      "replace it with --overwrite",
                      part);
    const Path kept = path_with(part, ".damaged"); /* it may still be somebody's night of work */
    if (work->tiles_left == tiles && !holds_no_tiles && rename(part, kept.text) == 0)
        tell(request->warnings, "the unreadable work file is kept as %s", kept.text);
    tell(request->warnings,
         "the header of %s is damaged; %lld sound tiles are kept, and the rest will be recomputed", part,
         (long long)(tiles - work->tiles_left));
    return true;
}

static bool start(Work *work, const WorkRequest *request, const char *part, bool unreadable, Error *error)
{
    const Path temporary = path_with(request->output, ".tmp");
    const bool started = create_empty(work, request, temporary.text, error) &&
                         (!unreadable || salvage(work, request, part, error)) &&
                         (request->tiling.shards > 1 || reserve_room(temporary.text, 0, error)) &&
                         publish(temporary.text, part, error);
    if (!started) unlink(temporary.text);
    snprintf(work->file.path, sizeof work->file.path, "%s", part);
    return started && map_reopen_for_writing(&work->file, error);
}

static bool note_other_numerics(Work *work, const WorkRequest *request, Error *error)
{
    Provenance *provenance = &work->file.provenance;
    Isa *isa = &work->study->system.isa;
    const Isa saved = index_of(provenance->isa, isa_names);
    if (request->inherited || !work->tiles_left) return true;
    if (saved >= 0 && saved < *isa && !isa_is_forced()) *isa = saved;
    if (saved == *isa && provenance->numerics == NUMERICS_VERSION) return true;
    const Phrase note = phrase(
        "work saved with numerics %d on %s is kept, and continued by pendsweep %s with numerics %d on %s",
        provenance->numerics, provenance->isa, pendsweep_release, NUMERICS_VERSION, isa_names[*isa]);
    tell(request->warnings, "%s; the map may differ slightly from that of an unbroken run", note.text);
    history_add(provenance->history, sizeof provenance->history, note.text);
    provenance->numerics = NUMERICS_VERSION;
    snprintf(provenance->isa, sizeof provenance->isa, "%s", isa_names[*isa]);
    return map_rewrite_history(&work->file, error);
}

static bool resume(Work *work, const WorkRequest *request, Error *error)
{
    MapFile *file = &work->file;
    int64_t damaged = 0;
    /* Closing a file that was open for writing pads it to its full length again. */
    for (int times = 0; times < 2; times++)
        if (!map_reopen_for_writing(file, error)) return false;
    if (!work_verify(work, &damaged, error)) return false;
    if (damaged)
        tell(request->warnings, "%lld tiles of %s are damaged, and will be recomputed", (long long)damaged,
             file->path);
    return note_other_numerics(work, request, error);
}

static bool open_part(Work *work, const WorkRequest *request, Error *error)
{
    const Path part = path_with(request->output, ".part");
    if (!path_exists(part.text)) return start(work, request, part.text, false, error);
    const bool opened = map_open(&work->file, part.text, error);
    if (!opened &&
        (error->outcome != OUTCOME_BAD_INPUT || (work->file.from_later_release && !request->overwrite)))
        return false;
    const bool sound = opened && work->file.intact && work->file.is_work;
    if (sound && is_same_work(&work->file, work->study, &request->tiling)) return resume(work, request, error);
    if (sound && (!request->overwrite || same_text(work->file.study->identity, work->study->identity)))
        return request->overwrite
                   ? REFUSE(error,
                            "%s holds unfinished work on another shard of this study; choose another output",
                            part.text)
                   : refuse_other(&work->file, work->study, error);
    map_release(&work->file);
    return start(work, request, part.text, !sound, error);
}

bool work_open(Work *work, Study *study, const WorkRequest *request, Error *error)
{
    *work = (Work){study, path_with(request->output, ""), CLOSED_MAP_FILE, .lock = -1, .descriptor = -1};
    if (!check_output_path(request->output, error) ||
        !lock_output(request->output, &work->lock, request->warnings, error) ||
        !check_finished_map(work, request, error))
        return false;
    if (work->already_finished) return true;
    unlink(path_with(request->output, ".tmp").text); /* what a killed conversion left */
    if (!open_part(work, request, error) || !map_write_coordinates(&work->file, error)) return false;
    work->descriptor = open(work->file.path, O_RDWR | O_CLOEXEC);
    return work->descriptor >= 0 || FAIL(error, "cannot open %s: %s", work->file.path, strerror(errno));
}
