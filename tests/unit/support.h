/* What the suites share: cmocka, seeded random numbers, and studies from text. */
#pragma once
#include "base/basics.h"
#include "study/study.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* A NaN is close to nothing. */
#define assert_close(found, expected, tolerance) \
    check_close(found, expected, tolerance, #found, __FILE__, __LINE__)
void check_close(double found, double expected, double tolerance, const char *what, const char *file, int line);

/* The same sequence on every machine, so that a failure can be repeated. */
typedef struct {
    uint64_t state;
} Random;

int random_below(Random *random, int limit);
double random_between(Random *random, double least, double most);

/* Ready to run, with the widest kernel.  Fails the test if the study is refused. */
Study *parsed_study(const char *yaml, StudyOptions options);
double largest_gap(const double *a, const double *b, int count);
