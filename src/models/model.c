#include "models/model.h"
#include "base/basics.h"

extern const Model chain_model, pair_model, elastic_model;

const Model *const models[] = {&chain_model, &pair_model, &elastic_model, NULL};

const char *units_in(const Model *model, const char *units)
{
    if (!units) return NULL;
    if (same_text(units, POSITION_UNITS)) return model->position_units;
    if (same_text(units, TIME_UNITS)) return model->time_units;
    if (same_text(units, RATE_UNITS)) return model->rate_units;
    if (same_text(units, ENERGY_UNITS)) return model->energy_units;
    return units;
}

void show_state_as_is(const System *system, const Point *point, const double *state, double *shown)
{
    (void)point;
    copy_numbers(shown, state, 2 * system->size);
}
