/* An additive sequence, with the strides of the generalised golden ratio. */
#include "numerics/cube_sample.h"

/* In d dimensions the strides are 1/r, ..., 1/r^d, with r^(d + 1) = r + 1. */
void cube_sample_begin(CubeSample *sample, uint64_t seed, int dimensions)
{
    double root = 2;
    for (int iteration = 0; iteration < 64; iteration++) root = pow(1 + root, 1.0 / (dimensions + 1));
    sample->dimensions = dimensions;
    for (int i = 0; i < dimensions; i++) {
        uint64_t mixed = ((uint64_t)dimensions * seed + (uint64_t)i + 1) * 0x9e3779b97f4a7c15U;
        for (int round = 0; round < 2; round++) mixed = (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9U;
        sample->origin[i] = ldexp((double)(mixed >> 11), -53);
        sample->stride[i] = (i ? sample->stride[i - 1] : 1) / root;
    }
}
