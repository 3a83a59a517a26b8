/* Examines what already lies at the output path, and decides what may be done with it. */
#include "store/output.h"
#include "base/basics.h"
#include <stdio.h>

Path work_path_of(const char *output)
{
    const Path beside_name = path_with(output, ".part"); /* where format 1 put it, even for a link */
    return path_exists(beside_name.text) ? beside_name : path_with(follow_links(output).text, ".part");
}

Study *output_choose_reading(const OutputRequest *request, Study *study)
{
    const Path part = work_path_of(request->path);
    const bool has_work = path_exists(part.text);
    MapFile file;
    if ((!has_work && request->overwrite) ||
        !map_open(&file, has_work ? part.text : request->path, &(Error){0}))
        return study;
    Study *as_stored = study_in_format(study, file.study->map_format);
    const bool is_this_study = as_stored && same_text(as_stored->identity, file.study->identity);
    if (is_this_study) study_tell_difference(as_stored, study, file.path, request->warnings);
    /* The study may also have been respelled, in a way that only a later format reads as the stored one. */
    if (!is_this_study && study->other_reading && same_text(study->identity, file.study->identity)) {
        study_free(study->other_reading);
        file.own_study->system.isa = study->system.isa;
        study->other_reading = study_bind(file.own_study, &(Error){0});
        file.own_study = NULL;
        as_stored = study->other_reading ? study->other_reading : study;
    } else if (!is_this_study) {
        as_stored = study;
    }
    map_release(&file);
    return as_stored;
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
        return REFUSE(error, "%s belongs to another study ('%.100s')%s; %s", file->path, file->study->title,
                      study_first_difference(file->study, study, false).text, advice);
    if (!file->intact) return REFUSE(error, "%s has been altered; %s", file->path, advice);
    return REFUSE(error, "%s holds shard %d/%d of this study; %s", file->path, file->provenance.tiling.shard,
                  file->provenance.tiling.shards, advice);
}

static bool check_finished_map(OutputFiles *output, const Study *study, const Tiling *tiling, Error *error)
{
    MapFile map;
    Error why;
    if (output->request.overwrite || !path_exists(output->map.text)) return true;
    if (!map_open(&map, output->map.text, &why))
        return REFUSE(error, "%.800s; choose another output, or replace it with --overwrite", why.message);
    output->already_finished = !path_exists(output->part.text);
    const bool passed = is_same_work(&map, study, tiling) && !map.is_work
                            ? !output->already_finished || count_statuses(&map, output->counts, error)
                            : refuse_other(&map, study, error);
    map_release(&map);
    return passed;
}

bool output_open(OutputFiles *output, const OutputRequest *request, const Study *study, const Tiling *tiling,
                 Error *error)
{
    *output = (OutputFiles){.request = *request,
                            .map = follow_links(request->path),
                            .part = work_path_of(request->path),
                            .lock = -1};
    return check_output_path(request->path, error) && check_output_path(output->map.text, error) &&
           check_map_name(output->map.text, error) &&
           lock_output(output->map.text, &output->lock, request->warnings, error) &&
           check_finished_map(output, study, tiling, error);
}

void output_close(OutputFiles *output)
{
    unlock_output(output->map.text, output->lock);
    output->lock = -1;
}

/* --overwrite replaces another study's work, but never this study's. */
static bool check_other_work(const OutputFiles *output, const MapFile *file, const Study *study, Error *error)
{
    const Tiling *held = &file->provenance.tiling;
    if (!same_text(file->study->identity, study->identity))
        return output->request.overwrite || refuse_other(file, study, error);
    const Phrase part =
        held->shards > 1 ? phrase("shard %d/%d", held->shard, held->shards) : phrase("the whole");
    return REFUSE(error,
                  "%s holds unfinished work on %s of this study; finish or delete it, or choose another output",
                  file->path, part.text);
}

bool output_examine_part(const OutputFiles *output, const Study *study, const Tiling *tiling, MapFile *file,
                         PartKind *kind, Error *error)
{
    *file = CLOSED_MAP_FILE;
    *kind = PART_NONE;
    if (!path_exists(output->part.text)) return true;
    const bool opened = map_open(file, output->part.text, error);
    if (!opened &&
        (error->outcome != OUTCOME_BAD_INPUT || (file->from_later_release && !output->request.overwrite)))
        return false;
    if (!opened || !file->intact || !file->is_work)
        *kind = PART_UNREADABLE;
    else
        *kind = is_same_work(file, study, tiling) ? PART_OURS : PART_OTHER;
    const bool passed = *kind != PART_OTHER || check_other_work(output, file, study, error);
    if (*kind != PART_OURS) map_release(file);
    return passed;
}

bool output_set_part_aside(const OutputFiles *output, Error *error)
{
    if (!output->request.overwrite)
        return REFUSE(
            error,
            "%s is damaged or foreign, and holds no sound tile of this study; move it away, or replace it "
            "with --overwrite",
            output->part.text);
    const Path kept = path_with(output->part.text, ".damaged");
    if (rename(output->part.text, kept.text) == 0)
        tell(output->request.warnings, "the unreadable work file is kept as %s", kept.text);
    return true;
}
