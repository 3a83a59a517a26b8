#define SIZE(flow) ((flow)->shape.size)
#define MAX_SIZE MAX_BODIES
#define MAX_GROUP 1
#define SIZED_EQUATIONS long_chain_equations
#include "models/chain_sized.h"
