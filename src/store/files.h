/* What the store needs of the file system. */
#pragma once
#include "base/error.h"
#include <limits.h>

typedef struct {
    char text[PATH_MAX];
} Path;

Path path_with(const char *path, const char *suffix);
bool path_exists(const char *path);
/* Refuses a name that no file could be written under. */
bool check_output_path(const char *path, Error *error);

/* Holds OUTPUT.lock; *lock is -1 if the file system has no locks. */
bool lock_output(const char *output, int *lock, const Listener *warnings, Error *error);
void unlock_output(const char *output, int lock);
bool output_is_locked(const char *output);

/* Whether the folder of `path` can take `total` more bytes, in files of at most `largest`. */
bool check_room(const char *path, double total, double largest, Error *error);
/* Claims blocks now, where the file system can, so that a full disk shows early and with its true cause.
 * With no `bytes`, those of the file's present length. */
bool reserve_room(const char *path, double bytes, Error *error);
/* Gives back unused blocks, flushes the file to disk, and renames it durably. */
bool publish(const char *from, const char *to, Error *error);
