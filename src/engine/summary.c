/* Means and spreads are joined by the formulas of Chan, Golub and LeVeque, which lose no digits to a large
 * mean.
 */
#include "engine/summary.h"
#include "base/basics.h"
#include "study/summary_layout.h"

/* Steps through the variables that are summed up. */
#define EACH_SUMMED(output, study)                                                                       \
    for (const Output *output = (study)->measured.outputs; (output) < status_output(&(study)->measured); \
         (output)++)

static void sum_numbers(const Point *points, int count, int slot, double *sums)
{
    double found = 0;
    double first = 0;
    double beyond_first = 0;
    double least = INFINITY;
    double most = -INFINITY;
    for (int i = 0; i < count; i++) {
        const double value = points[i].results[slot];
        if (!isfinite(value)) continue;
        if (found++ == 0) first = value;
        beyond_first += value - first;
        least = MIN(least, value);
        most = MAX(most, value);
    }
    const double mean = found > 0 ? first + beyond_first / found : 0;
    double spread = 0;
    for (int i = 0; i < count; i++)
        if (isfinite(points[i].results[slot])) spread += square(points[i].results[slot] - mean);
    sums[SUM_COUNT] = found;
    sums[SUM_MEAN] = mean;
    sums[SUM_SPREAD] = spread;
    sums[SUM_MIN] = found > 0 ? least : 0;
    sums[SUM_MAX] = found > 0 ? most : 0;
}

static void count_words(const Point *points, int count, int slot, int words, double *sums)
{
    for (int word = 0; word < words; word++) sums[word] = 0;
    for (int i = 0; i < count; i++)
        if (isfinite(points[i].results[slot])) sums[(int)points[i].results[slot]]++;
}

void summarise_points(const Study *study, const Point *points, int count, double *summary)
{
    EACH_SUMMED(output, study) {
        const int sums = sums_of(&output->variable);
        for (int slot = output->slot; slot < output->slot + output->length; slot++, summary += sums)
            if (output->variable.words)
                count_words(points, count, slot, sums, summary);
            else
                sum_numbers(points, count, slot, summary);
    }
    *summary++ = 0;
    *summary = STATUS_OK;
    for (int i = 0; i < count; i++) *summary = MAX(*summary, points[i].status);
}

static void join_numbers(double *a, const double *b)
{
    if (b[SUM_COUNT] == 0) return;
    if (a[SUM_COUNT] == 0) {
        copy_numbers(a, b, SUMS_OF_A_NUMBER);
        return;
    }
    const double share_of_b = b[SUM_COUNT] / (a[SUM_COUNT] + b[SUM_COUNT]);
    const double gap = b[SUM_MEAN] - a[SUM_MEAN];
    a[SUM_MEAN] += gap * share_of_b;
    a[SUM_SPREAD] += b[SUM_SPREAD] + square(gap) * a[SUM_COUNT] * share_of_b;
    a[SUM_COUNT] += b[SUM_COUNT];
    a[SUM_MIN] = MIN(a[SUM_MIN], b[SUM_MIN]);
    a[SUM_MAX] = MAX(a[SUM_MAX], b[SUM_MAX]);
}

static void join_last_two(Tally *tally)
{
    const double *later = tally->stack[--tally->depth];
    double *earlier = tally->stack[tally->depth - 1];
    EACH_SUMMED(output, tally->study) {
        const int sums = sums_of(&output->variable);
        for (int i = 0; i < output->length; i++, earlier += sums, later += sums)
            if (output->variable.words)
                for (int word = 0; word < sums; word++) earlier[word] += later[word];
            else
                join_numbers(earlier, later);
    }
    earlier[1] = MAX(earlier[1], later[1]);
}

Tally tally_create(const Study *study, int64_t most, Arena *arena)
{
    Tally tally = {.study = study};
    for (int depth = 0; depth == 0 || most >> (depth - 1); depth++)
        tally.stack[depth] = TAKE(arena, double, study->layout.result_count);
    return tally;
}

void tally_add(Tally *tally)
{
    tally->depth++;
    for (int64_t count = ++tally->added; count % 2 == 0; count /= 2) join_last_two(tally);
}

double *tally_total(Tally *tally)
{
    while (tally->depth > 1) join_last_two(tally);
    tally->depth = 0;
    tally->added = 0;
    return tally->stack[0];
}

/* `results` are one value's, `length` apart.  False if a sum has overflowed. */
static bool conclude_number(const double *sums, double *results, ptrdiff_t length)
{
    const double count = sums[SUM_COUNT];
    results[SUMMARY_MEAN * length] = count > 0 ? clamp(sums[SUM_MEAN], sums[SUM_MIN], sums[SUM_MAX]) : NAN;
    results[SUMMARY_STD * length] = count > 0 ? sqrt(sums[SUM_SPREAD] / count) : NAN;
    results[SUMMARY_MIN * length] = count > 0 ? sums[SUM_MIN] : NAN;
    results[SUMMARY_MAX * length] = count > 0 ? sums[SUM_MAX] : NAN;
    results[SUMMARY_COUNT * length] = count;
    if (!isfinite(sums[SUM_MEAN])) results[SUMMARY_MEAN * length] = NAN;
    return isfinite(sums[SUM_SPREAD]);
}

static void conclude_word(const double *counts, int words, double *results, ptrdiff_t length)
{
    double total = 0;
    for (int word = 0; word < words; word++) total += counts[word];
    for (int word = 0; word < words; word++) results[word * length] = total > 0 ? counts[word] / total : NAN;
}

void conclude_summary(const Study *study, const double *summary, Point *point)
{
    double *results = point->results;
    bool is_finite = true;
    EACH_SUMMED(output, study) {
        const int sums = sums_of(&output->variable);
        for (int i = 0; i < output->length; i++, summary += sums)
            if (output->variable.words)
                conclude_word(summary, sums, results + i, output->length);
            else
                is_finite &= conclude_number(summary, results + i, output->length);
        results += (ptrdiff_t)sums * output->length;
    }
    point->status = (Status)MAX(summary[1], is_finite ? STATUS_OK : STATUS_UNRESOLVED);
}
