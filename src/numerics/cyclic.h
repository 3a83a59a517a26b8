/* The linear systems of multiple shooting, for states of four numbers and up to two free parameters p:
 *
 *     jacobian_j x_j + sensitivity_j p - x_(j+1) = right_j        for each segment j, cyclically
 *     sum of border_j . x_j + corner . p = border_right            once for each parameter
 *
 * Two right-hand sides are solved at once.  Orthogonal elimination keeps this stable even where the product
 * of the Jacobians is huge. */
#pragma once
#include <stdbool.h>

enum { CYCLIC_SIZE = 4, MAX_FREE = 2, SIDES = 2, CYCLIC_COLUMNS = 3 * CYCLIC_SIZE + MAX_FREE + SIDES };

typedef struct {
    double jacobian[CYCLIC_SIZE][CYCLIC_SIZE], sensitivity[MAX_FREE][CYCLIC_SIZE];
    double border[MAX_FREE][CYCLIC_SIZE], right[SIDES][CYCLIC_SIZE];
    double solution[SIDES][CYCLIC_SIZE];
    double pivot_rows[CYCLIC_SIZE][CYCLIC_COLUMNS]; /* working room */
} Segment;

typedef struct {
    int count;
    double corner[MAX_FREE][MAX_FREE], right[SIDES][MAX_FREE], solution[SIDES][MAX_FREE];
} Borders;

/* Needs two segments or more.  False if the system is singular. */
bool solve_cyclic(Segment *segments, int count, Borders *borders);
