/* The checksum that guards stored tiles. */
#include "base/checksum.h"

#ifdef PENDSWEEP_ISAL
#include "base/wide_registers.h"
#include <isa-l/crc.h>
uint32_t checksum(uint32_t so_far, const void *bytes, size_t size)
{
    const uint32_t sum = crc32_gzip_refl(so_far, bytes, size);
    release_wide_registers();
    return sum;
}
#else
#include <zlib.h>
uint32_t checksum(uint32_t so_far, const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(so_far, bytes, size);
}
#endif
