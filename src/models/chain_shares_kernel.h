/* ModelKernels.shares of equal and unequal pendulums. */
#pragma once
#include "models/chain.h"

void KERNEL(chain_shares)(const System *system, bool linear, int vectors, Rows setups, Rows time, Rows samples,
                          Rows out);
