#include "engine/crew.h"
#include "base/basics.h"
#include "numerics/eigen.h"
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

/* OpenMP has no way to sleep until work arrives, so the two queues use condition variables. */
struct Crew {
    const Study *study;
    const Tiling *tiling;
    pthread_mutex_t mutex;
    pthread_cond_t given, finished;
    int64_t *waiting; /* two rings of `capacity` */
    Tile **results;
    int64_t capacity, given_count, started_count, finished_count, taken_count;
    atomic_bool cancel, out_of_memory;
};

int available_cores(void) { return omp_get_num_procs(); }

int requested_threads(void)
{
    const char *given = getenv("OMP_NUM_THREADS");
    return given && *given ? omp_get_max_threads() : 0;
}

static void work(Crew *crew)
{
    pthread_mutex_lock(&crew->mutex);
    while (!crew->cancel) {
        if (crew->started_count == crew->given_count) {
            pthread_cond_wait(&crew->given, &crew->mutex);
            continue;
        }
        const int64_t number = crew->waiting[crew->started_count++ % crew->capacity];
        pthread_mutex_unlock(&crew->mutex);
        Tile *tile = tile_compute(crew->study, crew->tiling, number, &crew->cancel);
        pthread_mutex_lock(&crew->mutex);
        if (tile)
            crew->results[crew->finished_count++ % crew->capacity] = tile;
        else if (!crew->cancel)
            crew->out_of_memory = true;
        pthread_cond_signal(&crew->finished);
    }
    pthread_mutex_unlock(&crew->mutex);
}

void crew_give(Crew *crew, int64_t tile)
{
    pthread_mutex_lock(&crew->mutex);
    crew->waiting[crew->given_count++ % crew->capacity] = tile;
    pthread_cond_signal(&crew->given);
    pthread_mutex_unlock(&crew->mutex);
}

Tile *crew_take(Crew *crew, double seconds)
{
    pthread_mutex_lock(&crew->mutex);
    if (seconds > 0 && crew->taken_count == crew->finished_count) {
        const double until = wall_seconds() + seconds;
        const struct timespec deadline = {(time_t)until, (long)(1e9 * fmod(until, 1))};
        pthread_cond_timedwait(&crew->finished, &crew->mutex, &deadline);
    }
    Tile *tile =
        crew->taken_count < crew->finished_count ? crew->results[crew->taken_count++ % crew->capacity] : NULL;
    pthread_mutex_unlock(&crew->mutex);
    return tile;
}

void crew_cancel(Crew *crew)
{
    pthread_mutex_lock(&crew->mutex);
    crew->cancel = true;
    pthread_cond_broadcast(&crew->given);
    pthread_mutex_unlock(&crew->mutex);
}

bool crew_ran_out_of_memory(const Crew *crew) { return crew->out_of_memory; }

/* Returns false if OpenMP would give no thread beside the steward. */
static bool run_team(Crew *crew, int threads, void (*steward)(Crew *, void *), void *context)
{
    bool staffed = true;
    const int was_dynamic = omp_get_dynamic();
    omp_set_dynamic(0);
#pragma omp parallel num_threads(threads + 1)
    if (omp_get_thread_num() > 0) {
        work(crew);
    } else {
        staffed = omp_get_num_threads() > 1;
        if (staffed) steward(crew, context);
        crew_cancel(crew);
    }
    omp_set_dynamic(was_dynamic);
    return staffed;
}

bool crew_run(const Study *study, const Tiling *tiling, int threads, void (*steward)(Crew *, void *),
              void *context, Error *error)
{
    Arena arena = {0};
    Crew crew = {study, tiling, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                 .capacity = (int64_t)TILES_A_THREAD * threads};
    crew.waiting = TAKE(&arena, int64_t, crew.capacity);
    crew.results = TAKE(&arena, Tile *, crew.capacity);
    pthread_condattr_t monotonic;
    bool ran = (!arena.failed && !pthread_condattr_init(&monotonic) &&
                !pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC) &&
                !pthread_cond_init(&crew.finished, &monotonic)) ||
               OUT_OF_MEMORY(error);
    if (ran) {
        use_one_blas_thread();
        ran = run_team(&crew, threads, steward, context) ||
              FAIL(error, "OpenMP gives only one thread; unset OMP_THREAD_LIMIT, or make it at least 2");
        for (Tile *left = crew_take(&crew, 0); left; left = crew_take(&crew, 0)) free(left);
        pthread_cond_destroy(&crew.finished);
        pthread_condattr_destroy(&monotonic);
    }
    arena_free(&arena);
    return ran;
}
