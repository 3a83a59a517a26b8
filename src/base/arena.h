/* Memory that is freed all at once. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    struct ArenaBlock *newest;
    bool failed; /* stays set, so that one check can follow several allocations */
} Arena;

/* Zeroed, and aligned for any vector; NULL if memory has run out. */
void *arena_take(Arena *arena, size_t count, size_t size);
char *arena_copy(Arena *arena, const char *text, size_t length);
void arena_free(Arena *arena);

#define TAKE(arena, Type, count) ((Type *)arena_take(arena, (size_t)(count), sizeof(Type)))
