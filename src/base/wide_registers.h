/* ISA-L returns with the upper halves of the vector registers in use (intel/isa-l, issue 24).  Until they are
 * cleared, an Intel processor stalls at each change between SSE and AVX code, as in every call of pow(). */
#pragma once

#ifdef __x86_64__
__attribute__((target("avx"))) static inline void zero_upper_halves(void) { __builtin_ia32_vzeroupper(); }

static inline void release_wide_registers(void)
{
    if (__builtin_cpu_supports("avx")) zero_upper_halves();
}
#else
static inline void release_wide_registers(void) {}
#endif
