/* libsodium's random bytes become keys and nonces, and through the keys the jitter of a client's
 * retries. So in a program that links the testbed, they too follow from the seed. */
#include <sodium.h>

#include "testbed/internal.h"

static ls_random stream;

static const char *name(void)
{
    return "testbed";
}

static uint32_t draw(void)
{
    return ls_random_u32(&stream);
}

static void fill(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)draw();
}

/* It must be chosen before sodium_init. */
__attribute__((constructor)) static void install(void)
{
    static randombytes_implementation seeded = {name, draw, .buf = fill};
    randombytes_set_implementation(&seeded);
}

void bed_seed_entropy(uint64_t seed)
{
    stream = ls_random_seeded(~seed);
}
