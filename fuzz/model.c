/* Fuzzes model.json parsing and the assignment of rows to the model's clusters. */
#include "target.h"

#include "model/novelty.h"
#include "model/store.h"

#include <stdlib.h>

enum { ROW_COUNT = 4 };

static void add_columns(Table *table, ModelFeatures features) {
    for (size_t i = 0; i < features.count; i++)
        table_find_or_add_column(table, &(iolens_column){.name = features.items[i].name}, "fuzz");
}

static bool assign_test_rows(const Model *model, FittedTransforms transforms) {
    static const double VALUES[ROW_COUNT] = {0, 0.5, 1e9, NAN};
    Table table = {};
    add_columns(&table, model->features);
    for (size_t i = 0; i < transforms.count; i++)
        add_columns(&table, transforms.items[i]->inputs);
    for (size_t row = 0; row < ROW_COUNT; row++) {
        table_add_row(&table);
        for (size_t i = 0; i < table.columns.count; i++)
            table_set_number(&table, &table.columns.items[i], row,
                             VALUES[(row + i / 2) % ROW_COUNT]);
    }
    static const uint32_t ROWS[ROW_COUNT] = {0, 1, 2, 3};
    int32_t labels[ROW_COUNT];
    double distances[ROW_COUNT];
    FeatureFrame frame = create_row_frame(&table.arena, &table);
    bool is_assigned = replay_transforms(&table.arena, transforms, &frame) &&
                       predict_labels(model, &table, ROWS, ROW_COUNT, labels, distances);
    for (size_t row = 0; is_assigned && row < ROW_COUNT; row++)
        if (labels[row] < IOLENS_NOISE || labels[row] >= (int64_t)model->clusters.count)
            abort();
    if (is_assigned)
        find_novel_rows(model, &table, ROWS, ROW_COUNT, labels, distances, (bool[ROW_COUNT]){});
    table_free(&table);
    return is_assigned;
}

bool fuzz_run_input(const Registry *registry, const uint8_t *bytes, size_t length) {
    Arena arena = {};
    Diagnostics diagnostics = {.arena = &arena};
    Models models = {};
    const char *path = fuzz_write_memory_file(bytes, length);
    json_t *stored = open_model_file(&diagnostics, path);
    bool is_accepted = stored && get_stored_pipeline(&diagnostics, stored, path) &&
                       read_models(&diagnostics, registry, stored, path, &models) &&
                       !diagnostics.error_count;
    json_decref(stored);
    for (size_t i = 0; is_accepted && i < models.count; i++)
        is_accepted = assign_test_rows(&models.items[i], models.transforms);
    arena_free(&arena);
    return is_accepted;
}
