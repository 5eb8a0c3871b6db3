/* base/cache_line.h: the step of prefetches and alignment, in bytes. A processor with longer lines loses only speed. */
#pragma once

enum { CACHE_LINE = 64 };

/* How many steps ahead a short loop prefetches, if each step may miss the cache. */
enum { MISSES_AHEAD = 24 };
