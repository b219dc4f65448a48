#ifndef IOLENS_COMMON_TRY_H
#define IOLENS_COMMON_TRY_H

#include <iolens/plugin.h>

/* Returns the status of `call` unless it is IOLENS_OK. The host frees its allocations. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        iolens_status try_status = (call);                                                         \
        if (try_status != IOLENS_OK)                                                               \
            return try_status;                                                                     \
    } while (0)

/* Points `pointer` at `count` zeroed items, or returns IOLENS_NO_MEMORY. */
#define ALLOCATE(host, pointer, count)                                                             \
    do {                                                                                           \
        (pointer) = (host)->alloc((host), (count), sizeof(typeof(*(pointer))));                    \
        if (!(pointer))                                                                            \
            return IOLENS_NO_MEMORY;                                                               \
    } while (0)

#endif
