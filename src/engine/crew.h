/* The threads of one process.  The calling thread is their steward: it hands tiles in and takes results out,
 * and so is the only one that talks or writes. */
#pragma once
#include "engine/tile.h"

typedef struct Crew Crew;

/* The cores that this process may use, and the threads that OMP_NUM_THREADS asks for (0 if it is not set). */
int available_cores(void);
int requested_threads(void);

/* Returns when the steward does; tiles still in hand are then dropped. */
bool crew_run(const Study *study, const Tiling *tiling, int threads, void (*steward)(Crew *crew, void *context),
              void *context, Error *error);

/* A crew holds up to this many tiles a thread, so that none waits for its next. */
enum { TILES_A_THREAD = 4 };

void crew_give(Crew *crew, int64_t tile);
/* A finished tile, for the caller to free(); NULL if none comes within `seconds`. */
Tile *crew_take(Crew *crew, double seconds);
/* Abandons the tiles that are not finished. */
void crew_cancel(Crew *crew);
bool crew_ran_out_of_memory(const Crew *crew);
