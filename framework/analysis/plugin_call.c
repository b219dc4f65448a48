#include "analysis/plugin_call.h"

#include "analysis/dataset.h"
#include "analysis/finding_codec.h"
#include "base/string_utils.h"
#include "common/minmax.h"
#include "ingest/table_builder.h"
#include "runtime/table_message.h"

static const iolens_column ADVICE_COLUMNS[] = {{"group", IOLENS_CELL_TEXT},
                                               {"cluster"},
                                               {"topic", IOLENS_CELL_TEXT},
                                               {"advice", IOLENS_CELL_TEXT},
                                               {"evidence", IOLENS_CELL_TEXT}};

typedef struct {
    iolens_analysis api; /* First, so that its functions find the rest from it. */
    const AnalysisInput *input;
    Message *output;
    TableBuilder tables; /* The result tables are its extra tables. */
    size_t last_group;
    const char *error;
} AnalysisCall;

static const iolens_dataset *find_extra_table(iolens_analysis *analysis, const char *name) {
    AnalysisCall *call = (AnalysisCall *)analysis;
    NamedTables tables = call->input->extra_tables;
    for (size_t i = 0; i < tables.count; i++)
        if (string_equals(tables.items[i].name, name))
            return dataset_create(&call->output->arena, tables.items[i].table);
    return nullptr;
}

static iolens_table *get_result_table(iolens_analysis *analysis, const char *name) {
    iolens_table *tables = &((AnalysisCall *)analysis)->tables.api;
    iolens_table *table = tables->extra(tables, name);
    /* The host appends each IOLENS_FINDING_ADVICE to this one. */
    for (size_t i = 0; table && string_equals(name, "advice") && i < IOLENS_COUNT(ADVICE_COLUMNS);
         i++)
        table_find_or_add_column(&((TableBuilder *)table)->table, &ADVICE_COLUMNS[i], "");
    return table;
}

static void add_advice_row(iolens_analysis *analysis, const iolens_finding *advice) {
    iolens_table *table = get_result_table(analysis, "advice");
    table->add_row(table);
    table->set_text(table, 0, advice->group->name);
    table->set_number(table, 1, advice->cluster->label);
    table->set_text(table, 2, advice->name);
    table->set_text(table, 3, advice->text);
    table->set_text(table, 4, advice->evidence);
}

/* SIZE_MAX unless it is one of the input's. Plugins mostly visit the groups in order. */
static size_t find_group(AnalysisCall *call, const iolens_group *group) {
    size_t count = call->input->groups.count;
    for (size_t i = 0; group && i < count; i++)
        if (call->input->groups.items[(call->last_group + i) % count] == group)
            return call->last_group = (call->last_group + i) % count;
    return SIZE_MAX;
}

static size_t find_cluster(const iolens_group *group, const iolens_cluster *cluster) {
    for (size_t i = 0; i < group->cluster_count; i++)
        if (group->clusters[i] == cluster)
            return i;
    return SIZE_MAX;
}

static void add_finding(iolens_analysis *analysis, const iolens_finding *given) {
    AnalysisCall *call = (AnalysisCall *)analysis;
    iolens_finding finding = {};
    memcpy(&finding, given, min_size(given->size, sizeof finding));
    size_t group = find_group(call, finding.group);
    size_t cluster = group == SIZE_MAX ? SIZE_MAX : find_cluster(finding.group, finding.cluster);
    const char *error =
        given->size == 0 ? "it does not set 'size'"
        : (finding.group && group == SIZE_MAX) || (finding.cluster && cluster == SIZE_MAX)
            ? "'group' is not one of the analysis's, or 'cluster' not one of the group's"
            : validate_finding(&finding);
    if (error && !call->error)
        call->error = arena_format(&call->output->arena, "add_finding(kind=%d): %s",
                                   (int)finding.kind, error);
    if (error)
        return;
    encode_finding(call->output, &finding, group, cluster);
    if (finding.cluster && finding.kind == IOLENS_FINDING_ADVICE)
        add_advice_row(analysis, &finding);
}

static const char *format_string(iolens_analysis *analysis, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *string =
        arena_vformat(&((AnalysisCall *)analysis)->output->arena, format, arguments);
    va_end(arguments);
    return string;
}

static void encode_tables(Message *output, const TableBuilder *tables) {
    for (size_t i = 0; i < tables->extras.count; i++) {
        TableBuilder *table = tables->extras.items[i];
        if (table->table.columns.count == 0)
            continue;
        message_append_string(output, arena_format(&output->arena, "%s", table->name));
        message_append_table(output, &table->table);
    }
    message_append_string(output, nullptr);
}

iolens_status call_analysis_plugin(iolens_host *host, const Plugin *plugin,
                                   const AnalysisInput *input, Message *output) {
    AnalysisCall call = {{sizeof(iolens_analysis), dataset_create(&output->arena, input->table),
                          input->groups.count, input->groups.items, input->may_show_paths,
                          find_extra_table, get_result_table, add_finding, format_string},
                         input,
                         output};
    Plugin without_columns = {.descriptor = plugin->descriptor};
    table_builder_init(&call.tables, &without_columns);
    table_builder_begin_input(&call.tables, &(Input){plugin->descriptor.name});
    iolens_status status = plugin->analysis.analyse(host, &call.api);
    status = table_builder_end_input(&call.tables, host, status, &output->arena);
    if (status == IOLENS_OK && call.error)
        status = host->fail(host, IOLENS_FAILED, "%s", call.error);
    encode_end_of_findings(output);
    encode_tables(output, &call.tables);
    table_builder_free(&call.tables);
    return status;
}

static Table *find_or_add_table(Arena *arena, NamedTables *tables, const char *name) {
    for (size_t i = 0; i < tables->count; i++)
        if (string_equals(tables->items[i].name, name))
            return tables->items[i].table;
    PUSH(arena, *tables, {arena_format(arena, "%s", name), NEW(arena, Table, 1)});
    return tables->items[tables->count - 1].table;
}

void decode_analysis_output(Arena *arena, Message *output, NamedTables *tables,
                            ScopedFindings *findings) {
    for (ScopedFinding scoped; decode_finding(arena, output, &scoped);)
        PUSH(arena, *findings, scoped);
    for (const char *name; (name = message_read_pointer(output));)
        message_read_table(output, find_or_add_table(arena, tables, name));
}
