/* The options and variables of `linear_error`, for its kernel and for `critical_amplitude`. */
#pragma once
#include "measures/measure.h"

enum { TOL_ABS, TOL_REL, COMPARED, AGAINST = COMPARED }; /* no model has both of the last two */
enum { ERR_MAX, ERR_REL, ERR_RMS, ERR_SCALE, T_VALID_ABS, T_VALID_REL, LINEAR_ERROR_VARIABLES };

extern const Measure linear_error;

/* The law that a measure sets beside the true motion in place of the linear model; else NULL. */
const char *law_compared_by(const Measure *measure, const System *system, Settings options);
