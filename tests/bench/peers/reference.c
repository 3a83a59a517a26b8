/* The final states that everything is judged by: Gragg's midpoint rule, extrapolated to order 16 in long
 * double. It shares no method with pendsweep or a peer. The setting is the number of steps. */
#define REAL long double
#include "equations.h"
#include "timing.h"
#include <string.h>

#define LEVELS 8

static void midpoint_rule(Point point, REAL time, const REAL *start, REAL span, int pieces, REAL *end)
{
    REAL before[STATE_SIZE], rate[STATE_SIZE], piece = span / pieces;
    derivative(point, time, start, rate);
    for (int i = 0; i < STATE_SIZE; i++) {
        before[i] = start[i];
        end[i] = start[i] + piece * rate[i];
    }
    for (int done = 1; done < pieces; done++) {
        derivative(point, time + done * piece, end, rate);
        for (int i = 0; i < STATE_SIZE; i++) {
            REAL next = before[i] + 2 * piece * rate[i];
            before[i] = end[i];
            end[i] = next;
        }
    }
}

static void extrapolated_step(Point point, REAL time, REAL *state, REAL span)
{
    REAL table[LEVELS][STATE_SIZE];
    for (int level = 0; level < LEVELS; level++) {
        midpoint_rule(point, time, state, span, 2 * (level + 1), table[level]);
        for (int row = level - 1; row >= 0; row--) {
            REAL ratio = (REAL)(level + 1) / (row + 1);
            for (int i = 0; i < STATE_SIZE; i++)
                table[row][i] = table[row + 1][i] + (table[row + 1][i] - table[row][i]) / (ratio * ratio - 1);
        }
    }
    memcpy(state, table[0], sizeof table[0]);
}

static void sweep(double steps, Result *results)
{
    for (int index = 0; index < POINTS; index++) {
        Point point = grid_point(index);
        REAL state[STATE_SIZE];
        set_start(point, state);
        for (int step = 0; step < (int)steps; step++)
            extrapolated_step(point, (REAL)DURATION * step / steps, state, (REAL)DURATION / steps);
        for (int i = 0; i < STATE_SIZE; i++) results[index].state[i] = (double)state[i];
    }
}

int main(int argc, char **argv) { return time_sweep(argc, argv, sweep); }
