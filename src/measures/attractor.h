/* What the pair's measures of attractors and orbits share. */
#pragma once
#include "measures/any_attractor.h"
#include "models/pair.h"
#include "orbits/settle.h"

extern const char *const regime_names[];

Fault needs_damping(const System *system, const Point *point, Settings options);
