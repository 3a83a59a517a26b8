/* An earlier map of nearly the same study, from which a run copies the points that the two share. */
#pragma once
#include "store/chunking.h"
#include "store/tile_file.h"

typedef struct {
    MapFile file;
    const Study *study;       /* the new one */
    int32_t *index[MAX_AXES]; /* along each axis: where the old map has each of the new values, or -1 */
    TileFile tiles;           /* if it is a work file */
    Chunking chunking;
    Packed held; /* the tile or slab that was read last */
    void *room;
    Arena arena;
} OldMap;

/* Refuses a map whose study differs in more than the values of its axes.  Call old_map_close() whatever the
 * outcome. */
bool old_map_open(OldMap *old, const char *path, const Study *study, Error *error);
/* Fills in those of a tile's pending points that the old map has. */
bool old_map_copy(OldMap *old, Packed values, Error *error);
void old_map_close(OldMap *old);
