/* Union-find with path halving. A root is its own parent. */
#ifndef IOLENS_NUMERIC_UNION_FIND_H
#define IOLENS_NUMERIC_UNION_FIND_H

#include <stdint.h>

static inline uint32_t find_root(uint32_t *parents, uint32_t element) {
    while (parents[element] != element)
        element = parents[element] = parents[parents[element]];
    return element;
}

#endif
