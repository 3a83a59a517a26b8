#include "cluster/link.h"
#include "base/checksum.h"
#include <limits.h>
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_RECEIVING = 16 };

struct Transfer {
    MPI_Request request;
    Message message;
    Transfer *next;
};

static bool checked(Link *link, int status)
{
    if (status == MPI_SUCCESS) return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(status, text, &(int){0});
    if (!link->broken) error_set(&link->failure, OUTCOME_FAILED, "MPI failed on rank %d: %s", link->rank, text);
    link->broken = true;
    return false;
}

int launcher_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL};
    for (const char *const *name = names; *name; name++) {
        const char *rank = getenv(*name);
        if (rank) return (int)strtol(rank, NULL, 10);
    }
    return -1;
}

static uint32_t affinity_fingerprint(void)
{
#ifdef CPU_SETSIZE
    cpu_set_t cores;
    if (!sched_getaffinity(0, sizeof cores, &cores)) return checksum(0, &cores, sizeof cores);
#endif
    return 0;
}

static bool count_neighbours(Link *link)
{
    MPI_Comm node = MPI_COMM_NULL, alike = MPI_COMM_NULL;
    return checked(link, MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)) &&
           checked(link, MPI_Comm_size(node, &link->node_ranks)) &&
           checked(link, MPI_Comm_split(node, (int)(affinity_fingerprint() % 32749), 0, &alike)) &&
           checked(link, MPI_Comm_size(alike, &link->sharers)) && checked(link, MPI_Comm_free(&alike)) &&
           checked(link, MPI_Comm_free(&node));
}

bool link_open(Link *link, Error *error)
{
    *link = SOLITARY;
    if (launcher_rank() < 0) return true;
    int provided = 0;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
        return FAIL(error, "MPI failed to start");
    link->launched = true;
    if (provided < MPI_THREAD_FUNNELED)
        return FAIL(error, "this MPI does not allow threads; use one with MPI_THREAD_FUNNELED");
    const bool opened = checked(link, MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)) &&
                        checked(link, MPI_Comm_rank(MPI_COMM_WORLD, &link->rank)) &&
                        checked(link, MPI_Comm_size(MPI_COMM_WORLD, &link->size)) && count_neighbours(link);
    if (!opened) *error = link->failure;
    return opened;
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): requests are completed by MPI_Test, on later calls */
static bool is_complete(Link *link, Transfer *transfer)
{
    int complete = 0;
    return checked(link, MPI_Test(&transfer->request, &complete, MPI_STATUS_IGNORE)) && complete;
}

static void forget_sent(Link *link)
{
    for (Transfer **at = &link->sending; *at;) {
        Transfer *transfer = *at;
        if (!is_complete(link, transfer)) {
            at = &transfer->next;
            continue;
        }
        *at = transfer->next;
        free(transfer->message.bytes);
        free(transfer);
    }
}

static Transfer *new_transfer(Link *link, Message message)
{
    Transfer *transfer = message.bytes && message.size <= INT_MAX ? malloc(sizeof *transfer) : NULL;
    if (transfer)
        *transfer = (Transfer){MPI_REQUEST_NULL, message};
    else
        free(message.bytes), checked(link, MPI_ERR_NO_MEM);
    return transfer;
}

void link_hand_over(Link *link, int to, int kind, void *bytes, size_t size)
{
    Transfer *transfer = new_transfer(link, (Message){.size = size, .bytes = bytes});
    if (!transfer) return;
    transfer->next = link->sending, link->sending = transfer;
    checked(link, MPI_Isend(bytes, (int)size, MPI_BYTE, to, kind, MPI_COMM_WORLD, &transfer->request));
}

void link_send(Link *link, int to, int kind, const void *bytes, size_t size)
{
    void *copy = malloc(size + 1);
    if (copy && size) memcpy(copy, bytes, size);
    link_hand_over(link, to, kind, copy, size);
}

static void start_receiving(Link *link)
{
    int count = 0, arrived = 0, size = 0;
    Transfer **last = &link->receiving;
    for (; *last; last = &(*last)->next) count++;
    MPI_Status status;
    while (count++ < MAX_RECEIVING &&
           checked(link, MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status)) &&
           arrived && checked(link, MPI_Get_count(&status, MPI_BYTE, &size))) {
        Transfer *transfer = *last = new_transfer(
            link, (Message){status.MPI_SOURCE, status.MPI_TAG, (size_t)size, malloc((size_t)size + 1)});
        if (!transfer) return;
        checked(link, MPI_Irecv(transfer->message.bytes, size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG,
                                MPI_COMM_WORLD, &transfer->request));
        last = &transfer->next;
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

bool link_receive(Link *link, Message *message)
{
    if (link->size == 1) return false;
    forget_sent(link);
    start_receiving(link);
    for (Transfer **at = &link->receiving; *at; at = &(*at)->next) {
        Transfer *transfer = *at, *first = link->receiving;
        while (first != transfer && first->message.from != transfer->message.from) first = first->next;
        if (first != transfer || !is_complete(link, transfer)) continue;
        *message = transfer->message;
        *at = transfer->next;
        free(transfer);
        return true;
    }
    return false;
}

void link_close(Link *link)
{
    if (!link->launched) return;
    for (forget_sent(link); link->sending && !link->broken; forget_sent(link)) usleep(200);
    link->launched = false;
    MPI_Finalize();
}

void link_abort(Link *link, int exit_code)
{
    if (link->launched) MPI_Abort(MPI_COMM_WORLD, exit_code);
}
