/* One call of an analysis plugin, whose output is encoded so that it can leave a child process. */
#ifndef IOLENS_ANALYSIS_PLUGIN_CALL_H
#define IOLENS_ANALYSIS_PLUGIN_CALL_H

#include "analysis/finding.h"
#include "plugin/descriptor.h"
#include "runtime/message.h"
#include "table/table.h"

typedef struct {
    const char *name;
    Table *table;
} NamedTable;

typedef LIST(NamedTable) NamedTables;

typedef struct {
    const Table *table;
    NamedTables extra_tables;
    LIST(const iolens_group *) groups;
    bool may_show_paths;
} AnalysisInput;

typedef struct {
    size_t group, cluster; /* Indexes, or SIZE_MAX outside that scope. */
    Finding finding;
} ScopedFinding;

typedef LIST(ScopedFinding) ScopedFindings;

/* If it returns IOLENS_OK, `output` has the plugin's tables and findings. */
iolens_status call_analysis_plugin(iolens_host *host, const Plugin *plugin,
                                   const AnalysisInput *input, Message *output);

/* Appends them. Rows of a table whose name is in `tables` are appended to it by column name. Each
 * table has an arena of its own. */
void decode_analysis_output(Arena *arena, Message *output, NamedTables *tables,
                            ScopedFindings *findings);

#endif
