/* One NetCDF file of a study: a finished map, a shard, or a work file. */
#pragma once
#include "engine/tile.h"
#include "store/files.h"

/* How a file came about. */
typedef struct {
    Tiling tiling;
    int numerics;
    char isa[32], history[8192];
    uint32_t seal; /* of the study's text, as the work file was first written */
} Provenance;

uint32_t seal_of(const char *study_text, int map_format);

typedef struct {
    char path[PATH_MAX];
    int id; /* -1 when closed */
    bool is_work, intact, from_later_release;
    const Study *study;
    Study *own_study; /* the one that was read from the file */
    Provenance provenance;
    int variable[MAX_OUTPUTS], checksums;
} MapFile;

#define CLOSED_MAP_FILE ((MapFile){.id = -1})

/* These need the path, is_work, the study and the provenance. */
bool map_create(MapFile *file, Error *error);
bool map_write_coordinates(MapFile *file, Error *error);
bool map_has_coordinates_of(const MapFile *file, const Study *study);
bool map_rewrite_history(MapFile *file, Error *error);

enum { MAX_FILE_AXES = MAX_AXES + 1 };
/* Those of the layout, and a reduced one whose cases the study's text does not hold.  Returns how many. */
int axes_in_file(const Study *study, const Axis **axes);
/* For a study that was parsed from this file's text: reads the cases that the text does not hold. */
bool map_load_cases(const char *path, Study *study, Error *error);

/* Reads the study and provenance.  A file that is not pendsweep's is refused as bad input. */
bool map_open(MapFile *file, const char *path, Error *error);
bool map_reopen_for_writing(MapFile *file, Error *error);
/* `error` may be NULL.  Only map_release() frees the file's own study. */
bool map_close(MapFile *file, Error *error);
void map_release(MapFile *file);

/* One variable at a run of points, as [value][direction][point].  Not for a work file's long lists. */
bool map_read(const MapFile *file, int output, int64_t first, int64_t count, void *values, Error *error);
/* Adds up the points that are not pending. */
bool count_statuses(const MapFile *file, int64_t *counts, Error *error);

enum { HEADER_ROOM = 1 << 15 }; /* a work file's header is padded to a multiple of this */

/* Bounds on the bytes of the work file, and of the finished map. */
double work_bytes(const Study *study, const Tiling *tiling);
double map_bytes(const Study *study, const Tiling *tiling);

/* A work file keeps a long list point by point, since a tile would otherwise touch every page of it. */
static inline bool is_long_list(const Output *output) { return output->length > 512; }

/* The path in a form that netCDF takes literally.  Bare, it may lose leading blanks or pass for a URL. */
Path for_netcdf(const char *path);
/* Refuses a name that netCDF would change even so. */
bool check_map_name(const char *path, Error *error);
bool netcdf_ok(int status, const char *doing, const char *path, Error *error);

/* A header under construction; the first failure sticks in `status`. */
typedef struct {
    int id, status;
} Definition;

void define_text(Definition *definition, int variable, const char *name, const char *text);
int define_dimension(Definition *definition, const char *name, int64_t length);
int define_variable(Definition *definition, const Variable *variable, int rank, const int *dimensions);
/* The global attributes that maps and traces share. */
void define_origin(Definition *definition, const Study *study, const char *history);

/* Adds a dated line. */
void history_add(char *history, size_t size, const char *what);
