/* Steppers that a model's kernel file inlines around its force.  That file first defines MAX_SIZE, the most
 * coordinates it passes, and MAX_GROUP, the most vectors that it has stepped side by side. */
#pragma once
#include "integrate/inline_dop853.h"
#include "integrate/inline_rk4.h"
#include "integrate/inline_rkn12.h"
#include "integrate/inline_split.h"
