/* Rank 0's view of a job: the team of ranks, and the stages that it leads them through. */
#pragma once
#include "cluster/schedule.h"
#include "cluster/worker.h"
#include "store/finish.h"
#include "store/work.h"

typedef struct {
    int threads;
    bool ready, direct, lost;
    bool wants, halting;
    Want want;
    int64_t hand_outs;
    bool may_have_spare, recalled; /* tasks that it has not started */
} Member;

typedef struct Master Master;

/* One kind of task, and how the master deals with it. */
typedef struct {
    TaskKind kind;
    Schedule schedule;
    /* Optional.  Adds to `message` the data that this member needs with the task, if any.  It is false if the
     * stage cannot go on. */
    bool (*load)(Master *master, const Member *member, int64_t number, Buffer *message);
    /* Optional.  Hears of each task that ends; those that are begun or put off go on to the next round. */
    void (*note)(Master *master, Receipt receipt);
    bool broken_off;
} Phase;

struct Master {
    Link *link;
    const RunRequest *request;
    Progress *progress;
    Study *study;
    OutputFiles output;
    Member *members; /* by rank */
    Worker worker;   /* member 0 */
    Phase phase;
    Finish finish;
    SlabReader relay_reader;
    unsigned char *tile_states; /* in a run: a TileState for each tile */
    uint64_t limits_told;
    double stage_began;
    bool stopping, failed;
    bool advanced; /* this run has saved something */
    Error *error;
};

/* ---- team.c ---- */

/* Hears every rank's hello, and chooses the kernel.  Call master_end() whatever the outcome. */
bool master_begin(Master *master, Link *link, const RunRequest *request, Progress *progress, Isa *isa,
                  Error *error);
void master_end(Master *master);
/* For the master's study.  If the map is there already, the progress says so. */
bool master_open_output(Master *master, const Tiling *tiling);
/* Briefs the ranks, starts rank 0's own threads, and calls `lead`.  The source is rank 0's. */
void master_lead(Master *master, Buffer *briefing, SlabSource source,
                 void (*lead)(Master *master, void *context), void *context);
/* Records the first failure, and stops the job. */
void master_fail(Master *master, const Error *why);
void master_run_out_of_memory(Master *master);
void master_enter_stage(Master *master, Stage stage);
void master_show_progress(Master *master);
void master_note_advance(Master *master);
/* Turns a stop or a failure into the job's last word; `saved` says where the work is. */
void master_explain_end(const Master *master, const char *saved, const char *advice);

/* ---- dispatch.c ---- */

/* Deals with the next message, if one comes within `seconds`. */
void master_listen(Master *master, double seconds);
/* With `count` tasks, of which none waits yet. */
bool master_begin_phase(Master *master, Phase phase, int64_t count);
/* Hands out the phase's tasks, and ends it.  If they do not all get done, it is false and the workers have
 * halted. */
bool master_dispatch(Master *master);

/* ---- handout.c ---- */

bool member_takes(const Master *master, int rank);
/* Gives tasks to the members that want some, or recalls some for those that are idle. */
void feed_members(Master *master);

/* ---- reuse.c ---- */

/* Before any file is made. */
bool check_reused_maps(const Master *master);
bool reuse_maps(Master *master, Work *work);

/* ---- finishing.c ---- */

typedef enum { FINISH_PUBLISHED, FINISH_ENDED_EARLY, FINISH_FOUND_DAMAGE } FinishOutcome;

/* Has all ranks compress the slabs, and puts them into the map.  `source` identifies what they are made from.
 */
FinishOutcome master_finish(Master *master, const Provenance *provenance, uint32_t source);
