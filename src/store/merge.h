#pragma once
#include "store/work.h"

/* Joins shards, through the output's own work file.  The request's tiling is taken from them. */
bool merge_shards(const char *const *paths, int count, WorkRequest request, const Stop *stop, int64_t *counts,
                  Error *error);
