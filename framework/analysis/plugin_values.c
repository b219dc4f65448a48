/* The columns that analyses add to the tables of clusters and groups. */
#include "analysis/builder.h"

#include "base/string_utils.h"

static bool has_kind(const Finding *finding, int kind, unsigned output) {
    return finding->kind == kind && (kind == IOLENS_FINDING_VALUE || finding->outputs & output);
}

void collect_value_names(Arena *arena, Findings values, int kind, unsigned output,
                         StringList *names) {
    for (size_t i = 0; i < values.count; i++)
        if (has_kind(&values.items[i], kind, output) &&
            string_list_find(*names, values.items[i].name) == names->count)
            PUSH(arena, *names, values.items[i].name);
}

const Finding *find_value(Findings values, int kind, unsigned output, const char *name) {
    for (size_t i = values.count; i-- > 0;)
        if (has_kind(&values.items[i], kind, output) &&
            string_equals_ignore_case(values.items[i].name, name))
            return &values.items[i];
    return nullptr;
}

StringList list_cluster_headings(Arena *arena, const GroupAnalysis *group, unsigned output) {
    StringList headings = {};
    for (size_t i = 0; i < group->best->cluster_count; i++)
        collect_value_names(arena, group->cluster_values[i], IOLENS_FINDING_CELL, output,
                            &headings);
    return headings;
}

void append_plugin_cells(TextTable *table, Findings values, unsigned output, StringList headings) {
    for (size_t i = 0; i < headings.count; i++) {
        const Finding *cell = find_value(values, IOLENS_FINDING_CELL, output, headings.items[i]);
        text_table_add_cell(table, "%s",
                            table->rows.count == 1 ? headings.items[i]
                            : cell                 ? cell->text
                                                   : "");
    }
}
