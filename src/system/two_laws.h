/* One model under two of its force laws, as a single system of twice the size.  So one run steps both motions,
 * and its error control vouches for both.  The first half of its coordinates follows the model's own law. */
#pragma once
#include "system/model.h"

typedef struct {
    System both; /* first, so that its kernels can find the halves */
    System half[2];
} TwoLaws;

/* Check arena->failed after either. */
void two_laws_create(TwoLaws *laws, const System *own, int other_law, Arena *arena);
/* Both halves start as the point does.  The results are the point's own. */
Point two_laws_point(const TwoLaws *laws, const Point *point, Arena *arena);
