/* What the files hold in place of a study's points, where it has `threshold` or `reduce`. */
#include "base/basics.h"
#include "study/reader.h"
#include "study/summary_layout.h"

static Grid without_last_axis(Grid grid)
{
    grid.points /= grid.axes[--grid.rank].count;
    return grid;
}

static const char *kept(Arena *arena, Phrase text) { return arena_copy(arena, text.text, strlen(text.text)); }

static Variable summary_variable(Study *study, const Variable *of, int which)
{
    static const char *const suffixes[] = {[SUMMARY_MEAN] = "mean",
                                           [SUMMARY_STD] = "std",
                                           [SUMMARY_MIN] = "min",
                                           [SUMMARY_MAX] = "max",
                                           [SUMMARY_COUNT] = "count"};
    static const char *const meanings[] = {[SUMMARY_MEAN] = "mean",
                                           [SUMMARY_STD] = "standard deviation",
                                           [SUMMARY_MIN] = "minimum",
                                           [SUMMARY_MAX] = "maximum",
                                           [SUMMARY_COUNT] = "number of values"};
    Arena *arena = &study->arena;
    const char *axis = last_axis(study)->name;
    const Storage real = study->measured.single_precision ? STORED_FLOAT : STORED_DOUBLE;
    if (of->words)
        return (Variable){.name = kept(arena, phrase("%s_%s_fraction", of->name, of->words[which])),
                          .units = "1",
                          .long_name = kept(arena, phrase("fraction over %s where %s is %s", axis, of->name,
                                                          of->words[which])),
                          .storage = real};
    return (Variable){.name = kept(arena, phrase("%s_%s", of->name, suffixes[which])),
                      .units = which == SUMMARY_COUNT ? "1" : of->units,
                      .long_name = kept(arena, phrase("%s: %s over %s", of->long_name, meanings[which], axis)),
                      .storage = which == SUMMARY_COUNT ? STORED_INT : real};
}

static void append(Layout *layout, Output output)
{
    output.slot = layout->result_count;
    layout->result_count += output.length;
    layout->outputs[layout->output_count++] = output;
}

/* False if there are too many. */
static bool lay_out_summaries(Study *study, Layout *whole)
{
    const Layout *measured = &study->measured;
    *whole = *measured;
    whole->grid = without_last_axis(study->grid);
    whole->output_count = 0;
    whole->result_count = 0;
    for (const Output *output = measured->outputs; output < status_output(measured); output++)
        for (int which = 0; which < sums_of(&output->variable); which++) {
            /* A leaf of points must fit in memory too. */
            if (whole->output_count + 1 == MAX_OUTPUTS ||
                (double)(whole->result_count + output->length) * (double)study->reduction->leaf_points >
                    4 * MAX_RESULTS)
                return false;
            Output summary = *output;
            summary.variable = summary_variable(study, &output->variable, which);
            append(whole, summary);
        }
    append(whole, *status_output(measured));
    return true;
}

/* A part has as many sums as the whole map has values, and then its mark; see engine/summary.h. */
static void lay_out_parts(Study *study, int sums)
{
    Layout *layout = &study->layout;
    const int64_t parts = study->reduction->parts;
    *layout = (Layout){.grid = without_last_axis(study->grid), .directions = 1};
    Axis *axis = &layout->grid.axes[layout->grid.rank++];
    *axis = counting_axis("work_part", 0, parts);
    axis->long_name = "part of the reduced axis";
    layout->grid.points *= parts;
    layout->dimensions[layout->dimension_count++] = (Dimension){.name = "work_sum", .length = sums};
    append(layout, (Output){.variable = {"work_sums", "1", "sums that the whole map is made from"},
                            .rank = 1,
                            .length = sums});
    append(layout, *status_output(&study->measured));
}

bool lay_out_files(Reader *reader)
{
    Study *study = reader->study;
    study->measured.grid = study->grid;
    study->layout = study->measured;
    if (study->threshold) study->layout.grid = without_last_axis(study->grid);
    if (!study->reduction) return true;

    Study *reduced = TAKE(&study->arena, Study, 1);
    if (reduced && !lay_out_summaries(study, &reduced->layout))
        return REFUSE_AT(
            node_child(reader->root, "reduce"), reader->error,
            "there is too much to sum up; the limit is %d summaries, of which a number has five, and "
            "%.0f values; keep fewer with output: {variables: [...]}",
            MAX_OUTPUTS - 1, 4 * MAX_RESULTS / (double)study->reduction->leaf_points);
    if (study->arena.failed) return OUT_OF_MEMORY(reader->error);
    lay_out_parts(study, reduced->layout.result_count);
    study->reduced = reduced;
    return check_names(reader, &reduced->layout) && check_names(reader, &study->layout);
}

void complete_reduced_study(Study *study)
{
    Study *reduced = (Study *)study->reduced;
    if (!reduced) return;
    const Layout layout = reduced->layout;
    *reduced = *study;
    reduced->layout = layout;
    reduced->reduced = NULL;
}
