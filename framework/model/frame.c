#include "model/frame.h"

#include <math.h>

enum { MIN_ROWS_PER_SPARSE_CELL = 8 };

/* The cells that a column stores; for a dense one, all rows. */
static SparseCell get_stored_cell(const Column *column, size_t index) {
    return column->type == IOLENS_CELL_SPARSE ? column->sparse_cells.items[index]
                                              : (SparseCell){index, column->numbers[index]};
}

static Feature copy_column(FeatureFrame *frame, const Column *column, bool may_be_sparse) {
    size_t stored_count =
        column->type == IOLENS_CELL_SPARSE ? column->sparse_cells.count : frame->rows;
    size_t nonzero_count = 0;
    for (size_t index = 0; index < stored_count && may_be_sparse &&
                           nonzero_count * MIN_ROWS_PER_SPARSE_CELL <= frame->rows;
         index++) {
        nonzero_count += get_stored_cell(column, index).value != 0;
        may_be_sparse &= !isnan(get_stored_cell(column, index).value);
    }
    bool is_sparse = may_be_sparse && nonzero_count * MIN_ROWS_PER_SPARSE_CELL <= frame->rows;
    size_t length = is_sparse ? nonzero_count : frame->rows;
    if (!is_sparse && column->type != IOLENS_CELL_SPARSE)
        return (Feature){column, column->numbers, length, nullptr};
    Feature feature = {column, NEW(frame->arena, double, length), length,
                       .rows = is_sparse ? NEW(frame->arena, uint32_t, length) : nullptr};
    for (size_t index = 0, count = 0; index < stored_count; index++) {
        SparseCell cell = get_stored_cell(column, index);
        if (!is_sparse) {
            feature.values[cell.row] = cell.value;
        } else if (cell.value != 0) {
            feature.rows[count] = (uint32_t)cell.row;
            feature.values[count++] = cell.value;
        }
    }
    return feature;
}

/* A feature shares its column's values until they change: most are dropped before that. */
static bool is_borrowed(const Feature *feature) {
    const Column *output = get_transform_output(&feature->history);
    return !feature->source || feature->values == (output ? output : feature->source)->numbers;
}

static double *get_writable_values(const FeatureFrame *frame, const Feature *feature,
                                   size_t length) {
    return is_borrowed(feature) ? NEW(frame->arena, double, length) : feature->values;
}

void densify_feature(const FeatureFrame *frame, Feature *feature) {
    if (!feature->rows)
        return;
    double *values = NEW(frame->arena, double, frame->rows);
    for (size_t i = 0; i < feature->length; i++)
        values[feature->rows[i]] = feature->values[i];
    *feature = (Feature){feature->source,     values,          frame->rows, nullptr,
                         feature->correlated, feature->history};
}

SummaryStats summarise_feature(const FeatureFrame *frame, const Feature *feature) {
    SummaryStats summary = compute_summary_stats(feature->values, 1, feature->length);
    if (feature->length < frame->rows)
        summary = (SummaryStats){frame->rows, fmin(summary.min, 0), fmax(summary.max, 0), NAN};
    return summary;
}

size_t apply_feature_operation(const FeatureFrame *frame, Feature *feature,
                               iolens_operation operation) {
    size_t changed_count = 0;
    PUSH(frame->arena, feature->history, operation);
    feature->is_validated = false;
    double *values = get_writable_values(frame, feature, feature->length);
    for (size_t i = 0; i < feature->length; i++) {
        double value = iolens_apply_operation(operation, feature->values[i]);
        changed_count += value != feature->values[i] && !isnan(value);
        values[i] = value;
    }
    feature->values = values;
    return changed_count;
}

static void release_values(const FeatureFrame *frame, const Feature *feature) {
    if (!is_borrowed(feature))
        arena_release(frame->arena, feature->values);
}

void replace_feature_values(const FeatureFrame *frame, Feature *feature, Feature replacement) {
    release_values(frame, feature);
    replacement.source = feature->source;
    replacement.correlated = feature->correlated;
    *feature = replacement;
}

FeatureFrame create_row_frame(Arena *arena, const Table *table) {
    FeatureFrame frame = {arena, table, table->row_count,
                          .table_rows = NEW(arena, uint32_t, table->row_count)};
    for (size_t row = 0; row < table->row_count; row++)
        frame.table_rows[row] = (uint32_t)row;
    return frame;
}

FeatureFrame create_frame(Arena *arena, const Table *table, const Column *target,
                          ColumnList reserved) {
    FeatureFrame frame = create_row_frame(arena, table);
    if (target)
        frame.target = copy_column(&frame, target, false);
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        bool is_feature = column->role == IOLENS_ROLE_FEATURE && column != target;
        for (size_t j = 0; j < reserved.count; j++)
            is_feature &= column != reserved.items[j];
        if (is_feature)
            PUSH(arena, frame.features, copy_column(&frame, column, true));
    }
    return frame;
}

static void compact_values(const FeatureFrame *frame, Feature *feature, const bool *keep,
                           const uint32_t *new_rows, size_t rows) {
    double *values = get_writable_values(frame, feature, rows);
    size_t kept_count = 0;
    for (size_t i = 0; i < feature->length; i++) {
        size_t row = feature->rows ? feature->rows[i] : i;
        if (keep[row] && feature->rows)
            feature->rows[kept_count] = new_rows[row];
        if (keep[row])
            values[kept_count++] = feature->values[i];
    }
    feature->values = values;
    feature->length = kept_count;
}

void keep_rows(FeatureFrame *frame, const bool *keep) {
    uint32_t *new_rows = NEW(frame->arena, uint32_t, frame->rows), kept_count = 0;
    for (size_t row = 0; row < frame->rows; row++) {
        new_rows[row] = kept_count;
        if (keep[row])
            frame->table_rows[kept_count++] = frame->table_rows[row];
    }
    for (size_t i = 0; i < frame->features.count; i++)
        compact_values(frame, &frame->features.items[i], keep, new_rows, kept_count);
    compact_values(frame, &frame->target, keep, new_rows, kept_count);
    get_current_report(frame)->rows_removed += frame->rows - kept_count;
    frame->rows = kept_count;
}

void set_aside_other_rows(FeatureFrame *frame, const bool *keep) {
    auto earlier = frame->set_aside_rows;
    frame->set_aside_rows.items = nullptr;
    frame->set_aside_rows.count = 0;
    for (size_t row = 0, next = 0; row < frame->rows || next < earlier.count;) {
        if (row == frame->rows ||
            (next < earlier.count && earlier.items[next] < frame->table_rows[row]))
            PUSH(frame->arena, frame->set_aside_rows, earlier.items[next++]);
        else if (!keep[row++])
            PUSH(frame->arena, frame->set_aside_rows, frame->table_rows[row - 1]);
    }
    keep_rows(frame, keep);
}

void drop_features(FeatureFrame *frame,
                   const char *(*get_drop_reason)(FeatureFrame *, const Feature *, const void *),
                   const void *context) {
    size_t kept_count = 0;
    for (size_t i = 0; i < frame->features.count; i++) {
        Feature feature = frame->features.items[i];
        const char *reason = get_drop_reason(frame, &frame->features.items[i], context);
        if (!reason) {
            frame->features.items[kept_count++] = feature;
            continue;
        }
        if (!feature.correlated)
            PUSH(frame->arena, get_current_report(frame)->dropped, {feature.source->name, reason});
        release_values(frame, &feature);
    }
    frame->features.count = kept_count;
}

size_t count_selectable_features(const FeatureFrame *frame) {
    size_t count = 0;
    for (size_t i = 0; i < frame->features.count; i++)
        count += !frame->features.items[i].correlated;
    return count;
}

ColumnList list_new_columns(Arena *arena, const FeatureFrame *frame) {
    ColumnList columns = {};
    for (size_t i = 0; i < frame->features.count; i++) {
        const Feature *feature = &frame->features.items[i];
        if (feature->history.transform && !table_find_column(frame->table, feature->source->name))
            PUSH(arena, columns, feature->source);
    }
    return columns;
}
