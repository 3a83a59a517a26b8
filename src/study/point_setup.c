/* From coordinates to a point that is ready to run. */
#include "base/basics.h"
#include "study/study.h"

Point *study_take_points(const Study *study, Arena *arena, int count)
{
    assert(study_is_bound(study));
    const int state = 2 * study->system.size;
    const int each = study->value_count + study->system.coefficients + 2 * state + study->measured.result_count;
    Point *points = TAKE(arena, Point, count);
    double *numbers = TAKE(arena, double, (size_t)each *(size_t)count);
    if (!points || !numbers) return NULL;
    for (Point *point = points; point < points + count; point++, numbers += each) {
        point->values = numbers;
        point->coefficient = point->values + study->value_count;
        point->start = point->coefficient + study->system.coefficients;
        point->end = point->start + state;
        point->results = point->end + state;
    }
    return points;
}

const Formula *study_out_of_range(const Study *study, const Point *point)
{
    const Formula *formula = study->formulas;
    while (formula &&
           (formula->measure >= 0 || within_bound(formula->setting->bound, point->values[formula->slot])))
        formula = formula->next;
    return formula;
}

Fault study_fault(const Study *study, Point *point, int which)
{
    const System *system = &study->system;
    if (which >= 0) {
        const ChosenMeasure *chosen = &study->measures[which];
        return chosen->measure->check ? chosen->measure->check(system, point, options_of(&chosen->slots, point))
                                      : (Fault){0};
    }
    const Fault fault = system->model->prepare(system, point);
    if (fault.why || !point->has_drag || !study->method || study->method->tableau) return fault;
    return (Fault){.why = study->typed
                              ? "a splitting method needs equations of second order, whose only rates are one "
                                "linear damping for all; use method fastest, dop853 or rk4"
                              : "a splitting method cannot take drag; use method fastest, dop853 or rk4",
                   .parameters = system->model->drag_parameters};
}

/* NaN for a case that the list does not have. */
static double value_at(const Study *study, const Axis *named, double coordinate)
{
    if (!study->grid.axes[named->dimension].column_count) return coordinate;
    const bool is_case =
        coordinate >= 0 && coordinate < (double)named->count && coordinate == floor(coordinate);
    return is_case ? axis_value(named, (int64_t)coordinate) : NAN;
}

unsigned study_place(const Study *study, const double *coordinates, Point *point)
{
    const unsigned all = BIT(study->measure_count) - 1;
    unsigned usable = all;
    bool in_range = true;
    double *values = point->values;
    memcpy(values, study->constants, sizeof(double) * (size_t)study->value_count);
    for (int i = 0; i < study->name_count; i++) {
        const Axis *axis = study->named[i];
        const double value = value_at(study, axis, coordinates[axis->dimension]);
        values[i] = axis->in_degrees ? value * DEGREE : value;
    }
    for (const Formula *formula = study->formulas; formula; formula = formula->next) {
        const double value = expression_value(&formula->expression, values);
        for (int i = 0; i < formula->count; i++) values[formula->slot + i] = value;
        if (within_bound(formula->setting->bound, value)) continue;
        if (formula->measure >= 0)
            usable &= ~BIT(formula->measure);
        else
            in_range = false;
    }
    memset(point->results, 0xff, sizeof(double) * (size_t)study->measured.result_count); /* all NaN */
    const double step = values[study->solver_slot[SOLVER_STEP]];
    point->limits_met = 0;
    point->duration = values[study->duration_slot];
    point->step = isnan(step) ? 0 : step;
    point->tolerance = isnan(step) ? values[study->solver_slot[SOLVER_TOLERANCE]] : 0;
    const bool valid = in_range && !study_fault(study, point, -1).why;
    for (int i = 0; valid && i < study->measure_count; i++)
        if (study->measures[i].measure->check && study_fault(study, point, i).why) usable &= ~BIT(i);
    point->status = valid && usable == all ? STATUS_OK : STATUS_INVALID;
    return valid ? usable : 0;
}
