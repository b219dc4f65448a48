#include "experiment/matrices.h"

#include "common/distinct.h"
#include "common/minmax.h"
#include "runtime/pool.h"

enum {
    ROWS_PER_TILE = 64,
    ROWS_PER_TASK = 4096,
    MIN_SPARSE_COLUMN_COUNT = 24,
    MIN_CELLS_PER_NONZERO = 6
};

static const Feature *get_slice_feature(FrameSlice slice, size_t column) {
    return &slice.frame->features.items[slice.feature_indexes[column]];
}

bool slice_is_sparse(FrameSlice slice) {
    if (slice.feature_count < MIN_SPARSE_COLUMN_COUNT)
        return false;
    size_t nonzero_count = 0,
           max_nonzero_count = slice.frame->rows * slice.feature_count / MIN_CELLS_PER_NONZERO;
    for (size_t i = 0; i < slice.feature_count && nonzero_count <= max_nonzero_count; i++)
        for (size_t value_index = 0; value_index < get_slice_feature(slice, i)->length;
             value_index++)
            nonzero_count += get_slice_feature(slice, i)->values[value_index] != 0;
    return nonzero_count <= max_nonzero_count;
}

/* Returns, for each frame row, its 1-based row number in the slice, or 0 if the slice excludes it.
 */
static uint32_t *map_frame_rows(Arena *arena, FrameSlice slice) {
    uint32_t *row_numbers = NEW(arena, uint32_t, slice.frame->rows);
    for (size_t row = 0; row < slice.row_count; row++)
        row_numbers[slice.rows[row]] = (uint32_t)row + 1;
    return row_numbers;
}

/* Returns the 1-based slice row of a stored value, or 0 if the value is zero or outside the slice.
 */
static size_t get_value_row_number(const Feature *feature, size_t value_index,
                                   const uint32_t *row_numbers) {
    return feature->values[value_index] != 0
               ? row_numbers[feature->rows ? feature->rows[value_index] : value_index]
               : 0;
}

typedef struct {
    FrameSlice slice;
    double *values;
} DenseFillContext;

static void fill_dense_rows(void *context, size_t task_index) {
    FrameSlice slice = ((const DenseFillContext *)context)->slice;
    double *values = ((const DenseFillContext *)context)->values;
    size_t column_count = slice.feature_count,
           task_end = min_size((task_index + 1) * ROWS_PER_TASK, slice.row_count);
    for (size_t tile_start = task_index * ROWS_PER_TASK; tile_start < task_end;
         tile_start += ROWS_PER_TILE) {
        size_t tile_end = min_size(tile_start + ROWS_PER_TILE, task_end);
        for (size_t i = 0; i < column_count; i++) {
            const Feature *feature = get_slice_feature(slice, i);
            /* Adding 0 turns -0 into 0, so that equal rows have equal bytes. */
            for (size_t row = tile_start; !feature->rows && row < tile_end; row++)
                values[row * column_count + i] = feature->values[slice.rows[row]] + 0.0;
        }
    }
}

static void fill_dense(Arena *arena, FrameSlice slice, const uint32_t *row_numbers,
                       iolens_matrix *matrix) {
    size_t column_count = slice.feature_count;
    double *values = NEW(arena, double, slice.row_count *column_count);
    pool_run(ceil_div(slice.row_count, ROWS_PER_TASK), fill_dense_rows,
             &(DenseFillContext){slice, values});
    for (size_t i = 0; i < column_count; i++) {
        const Feature *feature = get_slice_feature(slice, i);
        for (size_t value_index = 0; feature->rows && value_index < feature->length; value_index++)
            if (get_value_row_number(feature, value_index, row_numbers))
                values[(get_value_row_number(feature, value_index, row_numbers) - 1) *
                           column_count +
                       i] = feature->values[value_index];
    }
    matrix->values = values;
}

static void fill_sparse(Arena *arena, FrameSlice slice, const uint32_t *row_numbers,
                        iolens_matrix *matrix) {
    /* The fill loop advances each row's start to that of the next row, so counts are stored at an
     * offset of one. */
    size_t *row_starts = NEW(arena, size_t, slice.row_count + 2);
    for (size_t i = 0; i < slice.feature_count; i++)
        for (size_t value_index = 0; value_index < get_slice_feature(slice, i)->length;
             value_index++)
            row_starts[get_value_row_number(get_slice_feature(slice, i), value_index, row_numbers) +
                       1]++;
    row_starts[1] = 0;
    for (size_t row = 1; row <= slice.row_count; row++)
        row_starts[row + 1] += row_starts[row];
    uint32_t *columns = NEW(arena, uint32_t, row_starts[slice.row_count + 1]);
    double *values = NEW(arena, double, row_starts[slice.row_count + 1]);
    for (uint32_t i = 0; i < slice.feature_count; i++) {
        const Feature *feature = get_slice_feature(slice, i);
        for (size_t value_index = 0; value_index < feature->length; value_index++) {
            size_t row_number = get_value_row_number(feature, value_index, row_numbers);
            if (row_number) {
                columns[row_starts[row_number]] = i;
                values[row_starts[row_number]++] = feature->values[value_index];
            }
        }
    }
    matrix->row_starts = row_starts;
    matrix->cell_columns = columns;
    matrix->cell_values = values;
}

const iolens_matrix *slice_to_matrix(Arena *arena, FrameSlice slice, bool is_sparse) {
    const char **names = NEW(arena, const char *, slice.feature_count);
    for (size_t i = 0; i < slice.feature_count; i++)
        names[i] = get_slice_feature(slice, i)->source->name;
    iolens_matrix matrix = {sizeof matrix, slice.row_count, slice.feature_count, .names = names};
    uint32_t *row_numbers = map_frame_rows(arena, slice);
    (is_sparse ? fill_sparse : fill_dense)(arena, slice, row_numbers, &matrix);
    arena_release(arena, row_numbers);
    return arena_copy(arena, &matrix, 1, sizeof matrix);
}

static size_t index_distinct_rows(const iolens_matrix *matrix, uint32_t *distinct_indexes) {
    Arena arena = {};
    uint32_t *slots = NEW(&arena, uint32_t, get_hash_slot_count(matrix->rows));
    size_t nonzero_count = matrix->values ? 0 : matrix->row_starts[matrix->rows];
    SparseCell *cells = NEW(&arena, SparseCell, nonzero_count);
    for (size_t i = 0; i < nonzero_count; i++)
        cells[i] = (SparseCell){matrix->cell_columns[i], matrix->cell_values[i]};
    size_t distinct_count =
        matrix->values
            ? assign_distinct_ids(matrix->values, matrix->rows, matrix->columns * sizeof(double),
                                  slots, distinct_indexes)
            : assign_distinct_ids_ragged(cells, matrix->row_starts, matrix->rows,
                                         sizeof(SparseCell), slots, distinct_indexes);
    arena_free(&arena);
    return distinct_count;
}

const iolens_points *slice_to_points(Arena *arena, FrameSlice slice, bool is_sparse) {
    const iolens_matrix *matrix = slice_to_matrix(arena, slice, is_sparse);
    uint32_t *distinct_indexes = NEW(arena, uint32_t, matrix->rows);
    size_t distinct_count = index_distinct_rows(matrix, distinct_indexes);
    uint32_t *first_rows = NEW(arena, uint32_t, distinct_count);
    double *weights = NEW(arena, double, distinct_count);
    for (size_t row = 0; row < matrix->rows; row++)
        if (weights[distinct_indexes[row]]++ == 0)
            first_rows[distinct_indexes[row]] = slice.rows[row];
    slice.rows = first_rows;
    slice.row_count = distinct_count;
    iolens_points points = {sizeof points, matrix,
                            distinct_count < matrix->rows ? slice_to_matrix(arena, slice, is_sparse)
                                                          : matrix,
                            weights, distinct_indexes};
    return arena_copy(arena, &points, 1, sizeof points);
}
