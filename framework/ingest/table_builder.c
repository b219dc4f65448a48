#include "ingest/table_builder.h"

#include "base/string_utils.h"
#include "common/minmax.h"

#include <math.h>
#include <stdlib.h>

static TableBuilder *get_builder(iolens_table *table) {
    return (TableBuilder *)table;
}

static size_t find_or_add_column(iolens_table *table, const iolens_column *column) {
    TableBuilder *builder = get_builder(table);
    iolens_column declared = descriptor_read_column(builder->root->plugin, column);
    return table_find_or_add_column(&builder->table, &declared, builder->root->input->path);
}

static void add_row(iolens_table *table) {
    table_add_row(&get_builder(table)->table);
}

static void expect_rows(iolens_table *table, size_t count) {
    table_reserve(&get_builder(table)->table, count);
}

static const char *format_cell_error(TableBuilder *builder, size_t index, bool is_string) {
    const Table *table = &builder->table;
    Arena *arena = &builder->root->arena;
    const char *function = is_string ? "set_text" : "set_number";
    if (table->row_count <= builder->initial_row_count)
        return arena_format(
            arena, "the plugin set a cell with no row: %s(column=%zu) was called before add_row",
            function, index);
    if (index >= table->columns.count)
        return arena_format(
            arena, "the plugin called %s(column=%zu), which is out of range (column_count=%zu)",
            function, index, table->columns.count);
    return arena_format(arena, "the plugin called %s(column=%zu), but column '%s' holds %s",
                        function, index, table->columns.items[index].name,
                        is_string ? "numbers" : "strings");
}

/* Returns column `index` if its cell in the current row can be set with the given type. Otherwise
 * records a usage error and returns NULL. */
static Column *get_writable_column(TableBuilder *builder, size_t index, bool is_string) {
    Table *table = &builder->table;
    if (table->row_count > builder->initial_row_count && index < table->columns.count &&
        (table->columns.items[index].type == IOLENS_CELL_TEXT) == is_string)
        return &table->columns.items[index];
    if (!builder->root->usage_error)
        builder->root->usage_error = format_cell_error(builder, index, is_string);
    return nullptr;
}

static void set_number(iolens_table *table, size_t index, double value) {
    Table *output = &get_builder(table)->table;
    Column *column = get_writable_column(get_builder(table), index, false);
    if (column)
        table_set_number(output, column, output->row_count - 1, isfinite(value) ? value : NAN);
}

static void set_text(iolens_table *table, size_t index, const char *string) {
    Table *output = &get_builder(table)->table;
    Column *column = get_writable_column(get_builder(table), index, true);
    if (column && string && *string)
        table_set_string(output, column, output->row_count - 1, string);
}

static iolens_table *find_or_add_extra(iolens_table *table, const char *name) {
    static const char NAME_CHARACTERS[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    TableBuilder *root = get_builder(table)->root;
    if (!name || !*name || name[strspn(name, NAME_CHARACTERS)])
        return nullptr;
    for (size_t i = 0; i < root->extras.count; i++)
        if (string_equals(root->extras.items[i]->name, name))
            return &root->extras.items[i]->api;
    TableBuilder *extra = NEW(&root->arena, TableBuilder, 1);
    *extra = (TableBuilder){root->api, .name = arena_copy_string(&root->arena, name, strlen(name)),
                            .root = root};
    PUSH(&root->arena, root->extras, extra);
    return &extra->api;
}

static void leave_out(iolens_table *table, const char *reason) {
    TableBuilder *root = get_builder(table)->root;
    root->left_out_reason =
        arena_format(&root->arena, "%s", reason ? reason : "the plugin gave no reason");
}

static void defer(iolens_table *table, const char *key, double start, double end,
                  iolens_state state) {
    TableBuilder *root = get_builder(table)->root;
    if (!root->plugin->ingest.merge && !root->usage_error)
        root->usage_error = "the plugin called defer, but has no merge callback";
    DeferredState deferred = {
        key && start <= end ? arena_copy_string(root->state_arena, key, strlen(key)) : nullptr,
        start,
        end,
        {arena_copy(root->state_arena, state.bytes, state.length, 1), state.length}};
    root->input->deferred = arena_copy(root->state_arena, &deferred, 1, sizeof deferred);
}

static void identify(iolens_table *table, const uint64_t *hashes, size_t count) {
    TableBuilder *root = get_builder(table)->root;
    root->input->identity = (ContentIdentity){};
    for (size_t i = 0; i < min_size(count, IOLENS_MAX_IDENTITY_HASHES); i++)
        root->input->identity.hashes[i] = hashes[i];
}

void table_builder_init(TableBuilder *builder, const Plugin *plugin) {
    *builder = (TableBuilder){
        .api = {sizeof(iolens_table), find_or_add_column, add_row, set_number, set_text,
                find_or_add_extra, leave_out, defer, expect_rows, identify},
        .root = builder,
        .state_arena = &builder->arena,
        .plugin = plugin,
    };
    for (size_t i = 0; i < plugin->ingest.column_count; i++)
        table_find_or_add_column(&builder->table, &plugin->ingest.columns[i],
                                 plugin->descriptor.name);
}

void table_builder_begin_input(TableBuilder *builder, Input *input) {
    builder->input = input;
    builder->left_out_reason = nullptr;
    builder->usage_error = nullptr;
    builder->initial_row_count = builder->table.row_count;
    builder->initial_column_count = builder->table.columns.count;
    for (size_t i = 0; i < builder->extras.count; i++)
        table_builder_begin_input(builder->extras.items[i], input);
}

static void close_span(TableBuilder *builder, bool keep_rows) {
    RowSpan span = {builder->root->input, builder->initial_row_count,
                    builder->table.row_count - builder->initial_row_count};
    if (!keep_rows)
        table_truncate(&builder->table, builder->initial_row_count, builder->initial_column_count);
    else if (span.count)
        PUSH(&builder->root->arena, builder->spans, span);
    for (size_t i = 0; i < builder->extras.count; i++)
        close_span(builder->extras.items[i], keep_rows);
}

iolens_status table_builder_end_input(TableBuilder *builder, iolens_host *host,
                                      iolens_status status, Arena *arena) {
    if (status == IOLENS_OK && builder->usage_error)
        status = host->fail(host, IOLENS_FAILED, "%s", builder->usage_error);
    close_span(builder, status == IOLENS_OK && !builder->left_out_reason);
    builder->input->row_count = builder->table.row_count - builder->initial_row_count +
                                (builder->input->deferred != nullptr);
    if (builder->left_out_reason)
        builder->input->left_out_reason =
            arena_copy_string(arena, builder->left_out_reason, strlen(builder->left_out_reason));
    return status;
}

static void append_table(TableBuilder *builder, TableBuilder *source) {
    for (size_t i = 0; i < source->spans.count; i++) {
        RowSpan span = source->spans.items[i];
        PUSH(&builder->root->arena, builder->spans,
             {span.input, builder->table.row_count + span.first, span.count});
    }
    table_append(&builder->table, &source->table);
}

void table_builder_append(TableBuilder *builder, TableBuilder *source) {
    append_table(builder, source);
    for (size_t i = 0; i < source->extras.count; i++)
        if (source->extras.items[i]->table.columns.count)
            append_table(
                get_builder(find_or_add_extra(&builder->api, source->extras.items[i]->name)),
                source->extras.items[i]);
    table_builder_free(source);
}

static int compare_spans(const void *a, const void *b) {
    return ((const RowSpan *)a)->input->position < ((const RowSpan *)b)->input->position ? -1 : 1;
}

bool table_builder_finalize(TableBuilder *builder) {
    uint32_t *rows = NEW(&builder->root->arena, uint32_t, builder->table.row_count);
    size_t count = 0;
    bool is_sorted = true;
    if (builder->spans.count)
        qsort(builder->spans.items, builder->spans.count, sizeof(RowSpan), compare_spans);
    for (size_t i = 0; i < builder->spans.count; i++) {
        const RowSpan *span = &builder->spans.items[i];
        is_sorted &= span->first == count;
        for (size_t offset = 0;
             !span->input->skip_reason && !span->input->left_out_reason && offset < span->count;
             offset++)
            rows[count++] = (uint32_t)(span->first + offset);
    }
    if (!is_sorted || count < builder->table.row_count)
        table_select_rows(&builder->table, rows, count);
    arena_release(&builder->root->arena, rows);
    bool is_valid = table_finalize(&builder->table);
    for (size_t i = 0; i < builder->extras.count; i++)
        is_valid &= table_builder_finalize(builder->extras.items[i]);
    return is_valid;
}

void table_builder_free(TableBuilder *builder) {
    for (size_t i = 0; i < builder->extras.count; i++)
        table_free(&builder->extras.items[i]->table);
    table_free(&builder->table);
    arena_free(&builder->arena);
    *builder = (TableBuilder){};
}
