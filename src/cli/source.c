/* The operand of `run`, `plan` and `trace`: a study, or a map that holds one. */
#include "base/version.h"
#include "cli/cli.h"
#include <stdio.h>
#include <sys/stat.h>

bool is_netcdf(const char *path)
{
    char start[4] = {0};
    struct stat about;
    FILE *file = !stat(path, &about) && S_ISREG(about.st_mode) ? fopen(path, "rb") : NULL;
    const size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    if (file) fclose(file);
    return looks_like_netcdf(start, size);
}

/* A new map has the latest format, unless that would read the text differently. */
static Study *study_of_map(const MapFile *map, StudyOptions wanted, bool makes_map, Error *error)
{
    const char *text = map->study->text;
    wanted.map_format = map->study->map_format;
    Study *study = study_parse(map->path, text, strlen(text), wanted, error);
    if (!study) return NULL;
    const Study *fresh = study_in_format(study, MAP_FORMAT);
    if (makes_map && fresh && fresh != study && same_text(fresh->identity, study->identity)) {
        study_free(study);
        wanted.map_format = MAP_FORMAT;
        return study_parse(map->path, text, strlen(text), wanted, error);
    }
    study_tell_difference(study, fresh, map->path, &to_terminal);
    return study;
}

Study *load_study(const char *path, StudyOptions wanted, Isa *made_with, Error *error)
{
    if (!is_netcdf(path)) return study_bind(study_read(path, wanted, error), error);
    MapFile map;
    if (!map_open(&map, path, error)) return NULL;
    Study *study = study_of_map(&map, wanted, !made_with, error);
    if (made_with) *made_with = index_of(map.provenance.isa, isa_names);
    map_release(&map);
    if (study && !map_load_cases(path, study, error)) {
        study_free(study);
        return NULL;
    }
    return study_bind(study, error);
}
