#include "formats/text/bytes/compress.h"

/* A set bit's index goes in the byte that the set bits below it count up to. */
#define INDEX(mask, bit) ((U64)(((mask) >> (bit)) % 2 * (bit)) << 8 * __builtin_popcount((mask) % (1 << (bit))))
#define ONE(m) (INDEX(m, 1) | INDEX(m, 2) | INDEX(m, 3) | INDEX(m, 4) | INDEX(m, 5) | INDEX(m, 6) | INDEX(m, 7))
#define FOUR(m) ONE(m), ONE((m) + 1), ONE((m) + 2), ONE((m) + 3)
#define SIXTEEN(m) FOUR(m), FOUR((m) + 4), FOUR((m) + 8), FOUR((m) + 12)
#define SIXTY_FOUR(m) SIXTEEN(m), SIXTEEN((m) + 16), SIXTEEN((m) + 32), SIXTEEN((m) + 48)

const U64 SET_BIT_INDEXES[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128), SIXTY_FOUR(192)};
