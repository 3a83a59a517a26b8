/* The driven pair by textbook RK4 and the C library's sine.  It shares no code with the program. */
#pragma once

typedef struct {
    double I, Ic, k, damping;
} ReferencePair;

/* Moves (theta1, theta2, omega1, omega2) on by `time`, and returns the energy that damping took. */
double reference_advance(ReferencePair pair, double *state, double time, double longest_step);
