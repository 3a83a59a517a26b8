#include "numerics/eigen.h"
#include <lapacke.h>
#include <stddef.h>

extern void openblas_set_num_threads(int threads) __attribute__((weak));

extern int blas_thread_shutdown_(void) __attribute__((weak));

void end_blas_threads(void)
{
    use_one_blas_thread();
    if (blas_thread_shutdown_) blas_thread_shutdown_();
}

void use_one_blas_thread(void)
{
    if (openblas_set_num_threads) openblas_set_num_threads(1);
}

bool eigenvalues(int size, double *matrix, double *real_part, double *imaginary_part)
{
    return LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', size, matrix, size, real_part, imaginary_part, NULL, 1,
                         NULL, 1) == 0;
}
