/* The C source of a typed model's module. */
#include "base/basics.h"
#include "base/checksum.h"
#include "codegen/write_c.h"
#include "typed/internal.h"

extern const unsigned char module_head[], module_tail[]; /* see cmake/Embed.cmake */

/* Larger models gain nothing from steppers of their own, as their values no longer fit in the registers. */
enum { MOST_INLINED_COORDINATES = 6, MOST_INLINED_STEPS = 300, MOST_RK4_COEFFICIENTS = 31 };

static const char *const names_in_c[FUNCTION_COUNT] = {
    "free_force", "free_tangent", "full_force",     "full_tangent",  "sample",   "sharpness",
    "foresight",  "linear_force", "linear_tangent", "linear_sample", "part_jets"};

static void define(Text *source, const char *name, long long value)
{
    text_add(source, "#define %s %lld\n", name, value);
}

/* The positions up to the last whose sine or cosine any function takes. */
static int turning_positions(const Typed *typed)
{
    int count = 0;
    for (const Tape *tape = typed->function; tape < typed->function + FUNCTION_COUNT; tape++)
        for (const TapeStep *step = tape->steps; step && step < tape->steps + tape->count; step++) {
            const TapeStep *angle = &tape->steps[step->operand[0]];
            if ((step->op == OP_SIN || step->op == OP_COS) && angle->op == OP_INPUT &&
                angle->input.source == FROM_MOTION)
                count = MAX(count, angle->input.index + 1);
        }
    return count;
}

static bool takes_cosine(const Tape *tape)
{
    bool takes = false;
    for (int at = 0; at < tape->count; at++) {
        const TapeStep *angle = &tape->steps[tape->steps[at].operand[0]];
        takes |= tape->steps[at].op == OP_COS && angle->op == OP_INPUT && angle->input.source == FROM_MOTION;
    }
    return takes;
}

static void write_sizes(const Typed *typed, Text *source)
{
    const int longest = MAX(typed->function[FREE_FORCE].count, typed->function[FULL_FORCE].count);
    const bool is_small = typed->size <= MOST_INLINED_COORDINATES && longest <= MOST_INLINED_STEPS;
    define(source, "MAX_SIZE", typed->size);
    define(source, "MAX_GROUP", typed->size <= 2 && longest <= 100 ? 4 : typed->size <= 4 ? 2 : 1);
    define(source, "LONGEST_UNROLLED", MOST_INLINED_COORDINATES);
    define(source, "WITH_TIME", typed->model.is_driven);
    define(source, "WITH_DAMPING", typed->may_split);
    define(source, "TURNING", turning_positions(typed));
    define(source, "USES_COSINES",
           takes_cosine(&typed->function[FREE_FORCE]) || takes_cosine(&typed->function[FULL_FORCE]));
    define(source, "COEFFICIENTS", typed->hoisted.count);
    define(source, "PARTS", typed->function[PART_JETS].count ? typed->part_count : 0);
    define(source, "INLINES_SPLITTING", is_small && typed->needs & NEEDS_SPLITTING);
    define(source, "INLINES_RK4",
           is_small && typed->needs & NEEDS_RK4 && typed->hoisted.count <= MOST_RK4_COEFFICIENTS);
    const bool inlines_trial = is_small && typed->needs & NEEDS_LOCAL_CONTROL;
    const bool is_smooth = !typed->order_limit && !typed->function[FORESIGHT].count;
    const int items = typed->size + typed->second_order;
    define(source, "INLINES_DOP853", inlines_trial || (is_small && typed->needs & NEEDS_DOP853));
    define(source, "INLINES_RKN12", is_small && is_smooth && typed->needs & NEEDS_RKN12);
    define(source, "INLINED_TANGENTS",
           !inlines_trial || !(typed->needs & NEEDS_TANGENTS) ? 0
           : items <= MOST_INLINED_TANGENTS                   ? items
                                                              : 1);
}

uint32_t write_module_source(const Typed *typed, Text *source)
{
    Text functions = {0};
    for (int which = 0; which < FUNCTION_COUNT; which++) {
        const Tape *tape = &typed->function[which];
        define(&functions, phrase("HAS_%s", names_in_c[which]).text, tape->count > 0);
        if (tape->count)
            write_c_function(&functions, names_in_c[which], tape);
        else if (which == FREE_TANGENT || which == FULL_TANGENT)
            text_add(&functions, "#define %s NULL\n", names_in_c[which]);
    }
    const uint32_t sum = checksum(0, text_of(&functions), functions.length);
    write_sizes(typed, source);
    define(source, "CHECKSUM", sum);
    text_add(source, "%s\n%s%s", (const char *)module_head, text_of(&functions), (const char *)module_tail);
    source->failed |= functions.failed;
    text_free(&functions);
    return sum;
}
