/* Converts a slice of a frame to the dense and sparse matrices that plugins receive. */
#ifndef IOLENS_EXPERIMENT_MATRICES_H
#define IOLENS_EXPERIMENT_MATRICES_H

#include "model/frame.h"

typedef struct {
    const FeatureFrame *frame;
    const uint32_t *rows;
    size_t row_count;
    const size_t *feature_indexes;
    size_t feature_count;
} FrameSlice;

/* Returns whether the slice is wide and sparse enough for the compressed sparse row format. */
bool slice_is_sparse(FrameSlice slice);

const iolens_matrix *slice_to_matrix(Arena *arena, FrameSlice slice, bool is_sparse);
/* Builds the matrix, and also its distinct rows with their weights. */
const iolens_points *slice_to_points(Arena *arena, FrameSlice slice, bool is_sparse);

#endif
