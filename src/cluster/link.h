/* Messages between the ranks of a job.  Nothing here waits: a waiting MPI call burns a core, or hangs for
 * ever on a cut link. */
#pragma once
#include "base/error.h"
#include <stddef.h>

typedef struct Transfer Transfer;

typedef struct {
    int rank, size;
    bool launched; /* by mpirun or srun; otherwise MPI is never started */
    int sharers;   /* ranks of this node that may use the same cores as this one */
    int node_ranks;
    Transfer *sending, *receiving;
    bool broken;
    Error failure;
} Link;

#define SOLITARY ((Link){.size = 1, .sharers = 1, .node_ranks = 1})

/* The rank that a launcher gave this process, or -1. */
int launcher_rank(void);

bool link_open(Link *link, Error *error);
/* Delivers what is still on its way, and ends MPI. */
void link_close(Link *link);
void link_abort(Link *link, int exit_code);

typedef struct {
    int from, kind;
    size_t size;
    void *bytes; /* for the receiver to free() */
} Message;

/* A failure of these sets link->broken.  The first takes over `bytes`, which came from malloc(). */
void link_hand_over(Link *link, int to, int kind, void *bytes, size_t size);
void link_send(Link *link, int to, int kind, const void *bytes, size_t size);
/* Messages from one rank come in the order sent. */
bool link_receive(Link *link, Message *message);
