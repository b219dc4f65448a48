#include "runtime/labels.h"

static const int32_t UNSET_LABEL = INT32_MIN;

void clear_labels(int32_t *labels, size_t row_count) {
    for (size_t row = 0; row < row_count; row++)
        labels[row] = UNSET_LABEL;
}

const char *validate_labels(Arena *arena, const int32_t *labels, size_t row_count) {
    for (size_t row = 0; row < row_count; row++) {
        if (labels[row] == UNSET_LABEL)
            return arena_format(arena, "gave row %zu no label", row);
        if (!is_valid_label(labels[row], row_count))
            return arena_format(arena, "gave row %zu the label %d, which is not from -1 to %zu",
                                row, labels[row], row_count - 1);
    }
    return nullptr;
}
