/* Validates the cluster labels that plugins return. */
#ifndef IOLENS_RUNTIME_LABELS_H
#define IOLENS_RUNTIME_LABELS_H

#include "base/arena.h"

#include <iolens/plugin.h>

/* Returns whether `label` is IOLENS_NOISE or from 0 to label_count - 1. */
static inline bool is_valid_label(int64_t label, size_t label_count) {
    return label >= IOLENS_NOISE && label < (int64_t)label_count;
}

/* Sets each label to a sentinel, by which validate_labels detects rows that a plugin skipped. */
void clear_labels(int32_t *labels, size_t row_count);

/* Returns NULL if every label is set and valid for row_count rows. Otherwise describes the first
 * invalid one, as a predicate whose subject the caller prepends: "gave row 3 no label". */
const char *validate_labels(Arena *arena, const int32_t *labels, size_t row_count);

#endif
