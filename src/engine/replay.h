/* Takes the very steps of a settled course again, and gives the state at any times along it. */
#pragma once
#include "trajectory/trajectory.h"

typedef struct {
    const System *system;
    Course course;
    Flow flow, branch; /* the second takes part of a step from the first, which it leaves undisturbed */
    int64_t steps_taken;
} Replay;

void replay_begin(Replay *replay, const System *system, const Course *course, Arena *arena);
/* Times must not fall. */
void replay_state_at(Replay *replay, double time, double *state);

/* The same for the exact linear model. */
typedef struct {
    LinearFlow flow;
    double time, longest_interval;
} LinearReplay;

void linear_replay_begin(LinearReplay *replay, const Replay *beside, Arena *arena);
void linear_replay_state_at(LinearReplay *replay, double time, double *state);
