/* Small things that every layer uses. */
#pragma once
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define TWO_PI (2 * M_PI)
#define DEGREE (M_PI / 180)

static inline double square(double x) { return x * x; }
static inline double clamp(double x, double least, double most) { return MIN(MAX(x, least), most); }
/* For |x| below 2^51; quicker than a call of nearbyint(). */
static inline double nearest_whole(double x) { return (x + 0x1.8p52) - 0x1.8p52; }
static inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline size_t padded_to_words(size_t bytes) { return (bytes + 7) / 8 * 8; }
static inline bool same_text(const char *a, const char *b) { return strcmp(a, b) == 0; }
static inline bool same_word(const char *a, const char *b) { return strcasecmp(a, b) == 0; }

static inline void copy_numbers(double *to, const double *from, int count)
{
    for (int i = 0; i < count; i++) to[i] = from[i];
}

static inline double dot_product(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

static inline double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double wall_seconds(void) { return seconds_on(CLOCK_MONOTONIC); }
