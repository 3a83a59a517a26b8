#pragma once
#include <stdbool.h>

/* The eigenvalues of a general square matrix, which is overwritten. */
bool eigenvalues(int size, double *matrix, double *real_part, double *imaginary_part);

/* A threaded BLAS inside our own threads is slower and changes the last bits. */
void use_one_blas_thread(void);
/* OpenBLAS starts threads as it loads, and they spin for a tenth of a second.  Not for a library to call. */
void end_blas_threads(void);
