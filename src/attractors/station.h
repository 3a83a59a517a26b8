/* An orbit on a branch, with the direction in which the branch goes on and the tests whose zeros are events. */
#pragma once
#include "attractors/multipliers.h"

typedef enum {
    TEST_TURNING,   /* the value's share of the tangent */
    TEST_ONE,       /* a multiplier at 1, */
    TEST_MINUS_ONE, /* at -1, */
    TEST_PAIR,      /* or two whose product is 1 */
    TEST_TARGET,    /* the value is the one to reach */
    TEST_FIRST,     /* or the one that the branch began with */
    TEST_MAX_PERIOD,
    TEST_REST,   /* the orbit shrinks through a rest */
    TEST_PARENT, /* its two halves become alike */
    TEST_COUNT
} Test;

typedef struct {
    Cycle cycle, tangent; /* the tangent has unit length */
    double test[TEST_COUNT];
    double log_largest; /* of the multipliers; NaN if they are lost, as near a homoclinic orbit */
    bool is_judged;     /* else the largest is so large that those near the unit circle are lost in its error */
    bool has_torus_pair; /* the two multipliers whose product is nearest to 1 are a complex pair */
    int iterations;
    int64_t steps;
} Station;

typedef struct {
    Closer closer;
    double target, first_value, max_period;
    double frequency;   /* of the fastest swing */
    double least_speed; /* in state space; the direction of a slower flow is lost in the error of the orbit */
    Cycle pattern[2];   /* the rates and the unevenness at the station that the last two tests compare with */
} Surveyor;

/* Arclength counts node 0, the logarithm of the period, and the value over its span, each as scaled at `at`. */
Constraint along(const Surveyor *surveyor, const Cycle *at, const Cycle *direction);
double product_with(const Space *space, const Constraint *constraint, const Cycle *change);
double length_of(const Surveyor *surveyor, const Cycle *at, const Cycle *change);

/* Closes the station's cycle, a guess, under the constraint.  The tangent points the constraint's way. */
bool station_solve(Surveyor *surveyor, Station *station, const Constraint *constraint,
                   double largest_correction);
/* Finds the multipliers and the tests, after a linearisation at the station. */
bool station_test(Surveyor *surveyor, Station *station);
/* Makes it the one that later stations are compared with. */
bool station_set_pattern(Surveyor *surveyor, Station *station);
bool copy_station(Probe *probe, Station *to, const Station *from);
