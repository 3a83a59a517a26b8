/* The work file, MAP.nc.part: it takes tiles, and survives any interruption. */
#pragma once
#include "store/output.h"
#include "store/tile_file.h"

typedef struct {
    const OutputFiles *output;
    Study *study;   /* as the file reads it */
    MapFile header; /* closed, once work_open() has returned */
    TileFile tiles;
    bool is_new; /* so that there are no tiles to check */
} Work;

#define CLOSED_WORK ((Work){.header = CLOSED_MAP_FILE, .tiles = CLOSED_TILE_FILE})

/* Starts, resumes or salvages, and claims the file.  Saved work keeps its own tile size.  Call work_close()
 * whatever the outcome. */
bool work_open(Work *work, const OutputFiles *output, Study *study, const Tiling *tiling, bool will_finish,
               Error *error);
/* Takes the instruction set of the saved work, if this job has it. */
void work_choose_isa(Work *work);
/* For resumed work with tiles left to compute.  Narrows the study's instruction set to that of the saved tiles
 * if it can, and else warns and notes the change in the history. */
bool work_match_numerics(Work *work, Error *error);
/* Warns that the map will mix results of different numerics, and notes that in its history. */
bool work_note_mixture(Work *work, const char *note, Error *error);
/* If the file has been deleted under the run, writes it again from the copy that is still open. */
bool work_restore(const Work *work, Error *error);
void work_close(Work *work);

static inline const Tiling *work_tiling(const Work *work) { return &work->header.provenance.tiling; }
