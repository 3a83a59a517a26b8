/* The kernels of three unequal pendulums. */
#define SIZE(states) 3
#define MAX_SIZE 3
#define MAX_GROUP 2
#define IS_RIG 1
#define SIZED_EQUATIONS rig3_equations
#include "models/chain_sized.h"
