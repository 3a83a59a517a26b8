/* The formats are those of RFC 1950 (the zlib wrapper) and RFC 1951 (deflate's blocks). */
#include "store/deflate.h"
#include "base/basics.h"
#include <endian.h>
#include <stdlib.h>

enum { MAX_PLANES = 8, LONGEST_PLAIN_BLOCK = 65535, SHORTEST_PLANE_APART = 2048 };

/* Deflate adds 5 bytes to each block that it cannot shorten. */
static size_t longest_blocks(size_t size) { return size + size / 1024 + 1024; }

/* Each library supplies add_deflated(), whose blocks end on a whole byte and leave the stream open. */
#ifdef PENDSWEEP_ISAL
#include "base/wide_registers.h"
#include <isa-l/igzip_lib.h>

static void add_deflated(Buffer *stream, const unsigned char *bytes, size_t size)
{
    struct isal_zstream *state = malloc(sizeof *state + ISAL_DEF_LVL1_DEFAULT);
    unsigned char *room = buffer_room(stream, longest_blocks(size));
    if (state && room) {
        isal_deflate_stateless_init(state);
        state->level = 1;
        state->level_buf = (uint8_t *)(state + 1);
        state->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
        state->flush = FULL_FLUSH;
        state->end_of_stream = 0;
        state->next_in = (uint8_t *)bytes;
        state->avail_in = (uint32_t)size;
        state->next_out = room;
        state->avail_out = (uint32_t)longest_blocks(size);
        stream->failed |= isal_deflate_stateless(state) != COMP_OK;
        release_wide_registers();
        stream->size += state->total_out;
    }
    stream->failed |= !state;
    free(state);
}

static uint32_t adler_sum(const unsigned char *bytes, size_t size)
{
    const uint32_t sum = isal_adler32(1, bytes, size);
    release_wide_registers();
    return sum;
}

bool inflate_exactly(const unsigned char *stream, size_t stream_size, unsigned char *bytes, size_t size)
{
    struct inflate_state state;
    isal_inflate_init(&state);
    state.crc_flag = ISAL_ZLIB;
    state.next_in = (uint8_t *)stream;
    state.avail_in = (uint32_t)stream_size;
    state.next_out = bytes;
    state.avail_out = (uint32_t)size;
    const int outcome = isal_inflate_stateless(&state);
    release_wide_registers();
    return outcome == ISAL_DECOMP_OK && state.total_out == size;
}

#else
#define ZLIB_CONST
#include <zlib.h>

static void add_deflated(Buffer *stream, const unsigned char *bytes, size_t size)
{
    enum { LEVEL = 1, WITHOUT_WRAPPER = -MAX_WBITS, MEMORY_LEVEL = 8 };
    z_stream state = {.next_in = bytes,
                      .avail_in = (uInt)size,
                      .next_out = buffer_room(stream, longest_blocks(size)),
                      .avail_out = (uInt)longest_blocks(size)};
    stream->failed |=
        deflateInit2(&state, LEVEL, Z_DEFLATED, WITHOUT_WRAPPER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK ||
        deflate(&state, Z_FULL_FLUSH) != Z_OK || !state.avail_out;
    stream->size += state.total_out;
    deflateEnd(&state);
}

static uint32_t adler_sum(const unsigned char *bytes, size_t size)
{
    return (uint32_t)adler32_z(1, bytes, size);
}

bool inflate_exactly(const unsigned char *stream, size_t stream_size, unsigned char *bytes, size_t size)
{
    uLongf length = size;
    return uncompress(bytes, &length, stream, stream_size) == Z_OK && length == size;
}
#endif

static void add_plain_block(Buffer *stream, const unsigned char *bytes, size_t size, bool last)
{
    const unsigned char header[] = {last, size & 0xff, size >> 8, ~size & 0xff, ~size >> 8 & 0xff};
    buffer_add(stream, header, sizeof header);
    buffer_add(stream, bytes, size);
}

/* Noise has one in 256.  A difference of two near numbers has many more in its last bytes. */
static bool has_many_zeros(const unsigned char *plane, size_t size)
{
    enum { LOOKS = 512 };
    int zeros = 0;
    for (size_t look = 0; look < LOOKS; look++) zeros += !plane[look * size / LOOKS];
    return zeros > LOOKS / 32;
}

/* Most of deflate's time would go into the last digits, which are noise.  So once a plane has shrunk by less
 * than a third, the less significant ones are taken as they are. */
static void add_planes(Buffer *stream, const unsigned char *bytes, size_t plane_size, size_t planes)
{
    Buffer deflated[MAX_PLANES] = {0};
    bool noise = false;
    for (size_t i = planes; i-- > 0;) {
        const unsigned char *plane = bytes + i * plane_size;
        if (noise && !has_many_zeros(plane, plane_size)) continue;
        add_deflated(&deflated[i], plane, plane_size);
        stream->failed |= deflated[i].failed;
        noise = deflated[i].size > plane_size / 3 * 2;
    }
    for (size_t i = 0; i < planes; i++) {
        buffer_add(stream, deflated[i].bytes, deflated[i].size);
        for (size_t at = 0; !deflated[i].size && at < plane_size; at += LONGEST_PLAIN_BLOCK)
            add_plain_block(stream, bytes + i * plane_size + at, MIN(LONGEST_PLAIN_BLOCK, plane_size - at),
                            false);
        buffer_free(&deflated[i]);
    }
}

void deflate_planes(const unsigned char *bytes, size_t size, size_t planes, Buffer *stream)
{
    static const unsigned char header[] = {0x78, 0x01}; /* deflate, with a window of 32 KiB */
    buffer_add(stream, header, sizeof header);
    if (size / planes < SHORTEST_PLANE_APART)
        add_deflated(stream, bytes, size);
    else
        add_planes(stream, bytes, size / planes, planes);
    add_plain_block(stream, NULL, 0, true);
    const uint32_t sum = htobe32(adler_sum(bytes, size));
    buffer_add(stream, &sum, sizeof sum);
}
