/* The sums that `reduce` keeps.  Each value of each variable has its own, in the order of the layout. */
#pragma once
#include "study/layout.h"

/* Of a number.  The spread is the sum of the squared distances from the mean. */
enum { SUM_COUNT, SUM_MEAN, SUM_SPREAD, SUM_MIN, SUM_MAX, SUMS_OF_A_NUMBER };
/* The variables that it becomes in the whole map. */
enum { SUMMARY_MEAN, SUMMARY_STD, SUMMARY_MIN, SUMMARY_MAX, SUMMARY_COUNT };

/* A word has a count, and in the whole map a fraction, for each of its words. */
static inline int sums_of(const Variable *variable)
{
    int words = 0;
    while (variable->words && variable->words[words]) words++;
    return words ? words : SUMS_OF_A_NUMBER;
}
