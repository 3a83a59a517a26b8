/* The kernels of any number of unequal pendulums. */
#define SIZE(states) ((states)->size > 1 ? (states)->size : 1) /* tells the compiler that it is not 0 */
#define MAX_SIZE MAX_BODIES
#define MAX_GROUP 1
#define IS_RIG 1
#define SIZED_EQUATIONS long_rig_equations
#include "models/chain_sized.h"
