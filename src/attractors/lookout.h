/* Watches one approach for signs of rest or of an orbit, and has them confirmed. */
#pragma once
#include "attractors/confirm.h"
#include "attractors/plane.h"

typedef struct {
    Approach *approach;
    double nudge; /* the size of the next one */
    double next_rest_try, next_orbit_try;
    double asleep_until; /* while the motion is plainly chaotic */

    /* The last passages through the section, each as its time and its place: */
    double *ring;
    int ring_length, latest;
    int64_t passed;
    bool has_returned;  /* the latest try was at a passage that repeats an earlier one */
    bool is_near_orbit; /* by the latest try */
    bool has_failed;    /* to confirm an orbit */

    /* A near return is only a candidate.  The next period supplies its nodes, and must close as well. */
    Cycle candidate;
    int recorded; /* of those nodes; 0 without a candidate */
    int returns;  /* to the section, in its period */
    double reach; /* the size of the motion, up to 1 */

    /* Without a drive: */
    Plane plane;
    bool has_plane;
    double plane_expires, plane_patience;
    double turned; /* by any angle since the last passage, when the plane last expired */
} Lookout;

/* Room for a Lookout.ring. */
double *take_ring(const Space *space, int max_tumbles, Arena *arena);
/* The lookout keeps the memory of its ring and its candidate. */
void lookout_begin(Lookout *lookout, const Space *space, Approach *approach);
static inline bool is_asleep(const Lookout *lookout) { return lookout->approach->time < lookout->asleep_until; }
void lookout_sleep(Lookout *lookout, double until);

/* In all of these the approach has its present place and time. */

/* The motion was at x when it passed the section: its plane, or a multiple of the drive period. */
void lookout_see_passage(Lookout *lookout, Probe *probe, double time, const double *x, double reach);
/* The motion has reached the time of the candidate's next node. */
Finding lookout_see_node(Lookout *lookout, Closer *closer, const Theory *theory);
/* Without a drive: the last step had a short move, and `is_still` says whether it was a very short one. */
Finding lookout_see_slow_motion(Lookout *lookout, Closer *closer, const Theory *theory, bool is_still);
/* Without a drive: returns whether it has put the plane through the present place, as one was due. */
bool lookout_renew_plane(Lookout *lookout, Probe *probe);
/* Moves the approach's place off any symmetry, a little more each time. */
void lookout_nudge(Lookout *lookout, const Space *space);
