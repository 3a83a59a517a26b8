/* The eigenproblem of a symmetric tridiagonal matrix. */
#pragma once
#include <stdbool.h>

/* beside[i] joins rows i and i + 1; it needs `size` places, and is overwritten.  `diagonal` becomes the rising
 * eigenvalues, and `vectors` [which][component], each of unit length.  False if the iteration does not end. */
bool tridiagonal_eigenproblem(int size, double *diagonal, double *beside, double *vectors);
