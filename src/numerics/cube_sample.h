/* A sample that fills a cube more evenly than chance does.  The seed moves all of it. */
#pragma once
#include <math.h>
#include <stdint.h>

enum { MAX_CUBE_DIMENSIONS = 512 };

typedef struct {
    int dimensions;
    double origin[MAX_CUBE_DIMENSIONS], stride[MAX_CUBE_DIMENSIONS];
} CubeSample;

void cube_sample_begin(CubeSample *sample, uint64_t seed, int dimensions);
/* In [0, 1). */
static inline double cube_sample_at(const CubeSample *sample, int index, int dimension)
{
    return fmod(sample->origin[dimension] + index * sample->stride[dimension], 1);
}
