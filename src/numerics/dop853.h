/* The coefficients of DOP853: Hairer, Norsett and Wanner, Solving Ordinary Differential Equations I, 2nd
 * edition, section II.10. */
#pragma once
#include "numerics/method.h"

/* The acceleration at the end of a step is stage 12, and serves again as stage 0 of the next. */
enum { DOP853_STAGES = 12, DOP853_LAST_DENSE_STAGE = 15, DOP853_DENSE_TERMS = 4 };

extern const Tableau dop853_tableau;
/* The step less an embedded one of fifth order, and less one of third. */
extern const double dop853_fifth_order_error[MAX_TABLEAU], dop853_third_order_error[MAX_TABLEAU];
/* The terms that raise the cubic between the ends of a step to seventh order. */
extern const double dop853_dense_terms[DOP853_DENSE_TERMS][MAX_TABLEAU];

/* The first stage after stage 0 that a stage, or the step's error, gives any weight to. */
static inline int dop853_second_term(int stage) { return stage < 5 ? 1 : stage < DOP853_STAGES ? 2 : 5; }
enum { DOP853_SECOND_ERROR_TERM = 3 };
