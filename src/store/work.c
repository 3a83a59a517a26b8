/* Creates, resumes or salvages a work file. */
#include "store/work.h"
#include "base/basics.h"
#include "base/version.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_room_for(const Work *work, const Tiling *tiling, bool will_finish, Error *error)
{
    const Study *study = work->study;
    const double bytes = work_bytes(study, tiling);
    const double finished = will_finish ? map_bytes(study, tiling) : 0;
    const double apparent =
        bytes_per_point(&study->layout) * (double)study->layout.grid.points; /* a shard has holes */
    return check_room(work->output->map.text, bytes + finished, MAX(MAX(bytes, finished), apparent), error);
}

static bool create_empty(Work *work, const Tiling *tiling, const char *path, bool for_salvage, Error *error)
{
    const Study *study = work->study;
    MapFile *header = &work->header;
    Provenance *provenance = &header->provenance;
    *header = (MapFile){.id = -1, .is_work = true, .study = study};
    *provenance = (Provenance){
        .tiling = *tiling, .numerics = NUMERICS_VERSION, .seal = seal_of(study->text, study->map_format)};
    snprintf(provenance->isa, sizeof provenance->isa, "%s", isa_names[study->system.isa]);
    history_add(provenance->history, sizeof provenance->history, work->output->request.command);
    if (for_salvage)
        history_add(
            provenance->history, sizeof provenance->history,
            "tiles from before this come from a work file whose header was lost, and with it their release "
            "and instruction set");
    snprintf(header->path, sizeof header->path, "%s", path);
    return map_create(header, error) && map_close(header, error) &&
           tile_file_open(&work->tiles, header, true, error);
}

typedef struct {
    const TileFile *file;
    int64_t sound;
} Census;

static void count_if_sound(void *context, int64_t number)
{
    Census *census = context;
    Tile *tile = tile_allocate(census->file->study, &census->file->address.tiling, number);
    TileState state = TILE_DAMAGED;
    census->sound += tile && tile_file_read(census->file, tile, &state, &(Error){0}) && state != TILE_DAMAGED;
    free(tile);
}

/* A new header may fit the old data; the checksums then prove which tiles are this study's. */
static bool take_over_tiles(Work *work, int64_t *sound, Error *error)
{
    const char *part = work->output->part.text;
    const TileFile *tiles = &work->tiles;
    struct stat old_file = {0};
    struct stat new_file = {0};
    const int old = open(part, O_RDONLY | O_CLOEXEC);
    int problem = old < 0 || fstat(old, &old_file) || fstat(tiles->descriptor, &new_file) ? errno : 0;
    if (!problem && old_file.st_size <= new_file.st_size + HEADER_ROOM)
        problem = copy_rest(old, tiles->descriptor, tiles->address.data_at);
    if (old >= 0) close(old);

    Census census = {.file = tiles};
    const bool counted =
        system_ok(problem, "copy", part, error) && tile_file_each_marked(tiles, count_if_sound, &census, error);
    *sound = census.sound;
    return counted;
}

/* The format was lost with the header, so each is tried. */
static bool salvage(Work *work, const Tiling *tiling, const char *temporary, Error *error)
{
    const char *part = work->output->part.text;
    const Listener *warnings = work->output->request.warnings;
    Study *given = work->study;
    int64_t sound = 0;
    for (int format = MAP_FORMAT; format >= FIRST_MAP_FORMAT && !sound; format--) {
        work->study = study_in_format(given, format);
        const bool tried = !work->study || (create_empty(work, tiling, temporary, true, error) &&
                                            take_over_tiles(work, &sound, error));
        tile_file_close(&work->tiles);
        if (!sound) work->study = given;
        if (!tried) return false;
    }
    struct stat about;
    const bool has_data = !stat(part, &about) && about.st_size > HEADER_ROOM;
    if (!sound && has_data && !output_set_part_aside(work->output, error)) return false;
    tell(warnings, "the header of %s is damaged; %lld sound tiles are kept, and the rest will be recomputed",
         part, (long long)sound);
    study_tell_difference(work->study, given, part, warnings);
    return sound || create_empty(work, tiling, temporary, false, error);
}

/* The file is made under the temporary name, which also does away with any suspended finish of earlier work. */
static bool start(Work *work, const Tiling *tiling, bool for_salvage, Error *error)
{
    const Path temporary = path_with(work->output->map.text, ".tmp");
    const char *part = work->output->part.text;
    const bool started = (for_salvage ? salvage(work, tiling, temporary.text, error)
                                      : create_empty(work, tiling, temporary.text, false, error)) &&
                         (tiling->shards > 1 || reserve_room(temporary.text, 0, error)) &&
                         publish(temporary.text, part, error);
    tile_file_close(&work->tiles);
    if (!started) unlink(temporary.text);
    snprintf(work->header.path, sizeof work->header.path, "%s", part);
    work->is_new = !for_salvage;
    return started;
}

bool work_open(Work *work, const OutputFiles *output, Study *study, const Tiling *tiling, bool will_finish,
               Error *error)
{
    *work = CLOSED_WORK;
    work->output = output;
    work->study = study;
    PartKind kind = PART_NONE;
    if (!output_examine_part(output, study, tiling, &work->header, &kind, error)) return false;
    if (kind != PART_OURS) {
        unlink(path_with(output->map.text, ".tmp").text);
        if (!check_room_for(work, tiling, will_finish, error) ||
            !start(work, tiling, kind == PART_UNREADABLE, error))
            return false;
    }
    /* The coordinates have no checksum, so they are written anew.  Closing pads a file that was cut short. */
    MapFile *header = &work->header;
    return map_reopen_for_writing(header, error) && map_write_coordinates(header, error) &&
           map_close(header, error) && tile_file_open(&work->tiles, header, true, error) &&
           tile_file_claim(&work->tiles, error);
}

void work_choose_isa(Work *work)
{
    Isa *isa = &work->study->system.isa;
    const Isa saved = index_of(work->header.provenance.isa, isa_names);
    if (saved >= 0 && saved < *isa && !isa_is_forced()) *isa = saved;
}

bool work_note_mixture(Work *work, const char *note, Error *error)
{
    MapFile *header = &work->header;
    Provenance *provenance = &header->provenance;
    tell(work->output->request.warnings, "%s; the map may differ slightly from that of an unbroken run", note);
    history_add(provenance->history, sizeof provenance->history, note);
    if (!work->tiles.address.note_at)
        return true; /* with no spare room, a longer header would move the tiles */
    /* netCDF writes the header in whole blocks, as it read them, so the job's note stays. */
    return map_reopen_for_writing(header, error) && map_rewrite_history(header, error) &&
           map_close(header, error);
}

bool work_match_numerics(Work *work, Error *error)
{
    Provenance *provenance = &work->header.provenance;
    Isa *isa = &work->study->system.isa;
    const Isa saved = index_of(provenance->isa, isa_names);
    work_choose_isa(work);
    if (saved == *isa && provenance->numerics == NUMERICS_VERSION) return true;
    const Phrase note = phrase(
        "work saved with numerics %d on %s is kept, and continued by pendsweep %s with numerics %d on %s",
        provenance->numerics, provenance->isa, pendsweep_release, NUMERICS_VERSION, isa_names[*isa]);
    provenance->numerics = NUMERICS_VERSION;
    snprintf(provenance->isa, sizeof provenance->isa, "%s", isa_names[*isa]);
    return work_note_mixture(work, note.text, error);
}

bool work_restore(const Work *work, Error *error)
{
    const char *part = work->output->part.text;
    const int held = work->tiles.descriptor;
    if (is_file_at(held, part)) return true;
    const int copy = open(part, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int problem = copy < 0 ? errno : copy_rest(held, copy, 0);
    if (!problem && (ftruncate(copy, lseek(held, 0, SEEK_END)) || fsync(copy))) problem = errno;
    if (copy >= 0) close(copy);
    if (problem)
        return FAIL(error, "%s was deleted or replaced during the run, and its work is lost: %s", part,
                    strerror(problem));
    tell(work->output->request.warnings, "%s was deleted during the run, and has been written again", part);
    return true;
}

void work_close(Work *work)
{
    tile_file_close(&work->tiles);
    map_release(&work->header);
}
