/* A whole set of shards of one study, finished or as complete work files. */
#pragma once
#include "store/map_file.h"

typedef struct {
    Arena arena;
    const Study *source; /* as the shards hold it: a lone one may have been reduced already */
    Study *study;
    Provenance provenance; /* for the merged map */
    Tiling tiling;         /* of shard 0 */
    const char **paths;    /* absolute, by shard */
    uint32_t fingerprint;
} ShardSet;

/* Refuses gaps, overlaps, other studies and unfinished work.  Call shards_close() whatever the outcome. */
bool shards_open(ShardSet *set, const char *const *paths, int count, const Listener *warnings, Error *error);
void shards_close(ShardSet *set);

/* Of the files' sizes and dates.  It shows whether another rank, or a later run, sees the same files. */
uint32_t fingerprint_of_files(const char *const *paths, int count);
