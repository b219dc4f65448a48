#include "plugin/kinds.h"

#include "base/string_utils.h"

static const iolens_option TOP_OPTION = {
    "top", IOLENS_OPTION_INTEGER, "7", "How many features to keep", .min = 1, .max = 1e6};
static const iolens_option K_OPTION = {
    "k", IOLENS_OPTION_INTEGER, "3..20", "Number of clusters", .min = 1, .max = 1e6};
static const iolens_option COLUMN_OPTION = {"column", IOLENS_OPTION_TEXT,
                                            .help = "The column that holds the known labels"};
static const iolens_option BETTER_OPTION = {"better", IOLENS_OPTION_TEXT, "higher",
                                            "Which scores win", .choices = "higher|lower"};

/* Also converts the declared columns to the host's struct layout. */
static const char *validate_ingest(Arena *arena, Plugin *plugin) {
    iolens_ingest_vtable *ingest = &plugin->ingest;
    if (!ingest->read && !ingest->describe)
        return "its vtable needs 'read' or 'describe'";
    if (ingest->column_count && !ingest->columns)
        return arena_format(arena, "'column_count' is %zu, but 'columns' is NULL",
                            ingest->column_count);
    iolens_column *columns = NEW(arena, iolens_column, ingest->column_count);
    for (size_t i = 0; i < ingest->column_count; i++)
        columns[i] = descriptor_read_column(plugin, (const char *)ingest->columns +
                                                        i * plugin->descriptor.column_size);
    ingest->columns = columns;
    return nullptr;
}

static const char *validate_featsel(Arena *, Plugin *plugin) {
    return plugin->featsel.select ? nullptr : "its vtable needs 'select'";
}

static const char *validate_cluster(Arena *, Plugin *plugin) {
    return plugin->cluster.fit || plugin->cluster.sweep ? nullptr
                                                        : "its vtable needs 'fit' or 'sweep'";
}

static const char *validate_metric(Arena *, Plugin *plugin) {
    if (plugin->metric.derive)
        return plugin->metric.inputs ? nullptr : "its vtable has 'derive' without 'inputs'";
    return plugin->metric.score || plugin->metric.score_many
               ? nullptr
               : "its vtable needs 'score', 'score_many' or 'derive'";
}

static const char *validate_transform(Arena *, Plugin *plugin) {
    return plugin->transform.fit ? nullptr : "its vtable needs 'fit'";
}

static const char *validate_analysis(Arena *, Plugin *plugin) {
    if (!plugin->analysis.row_noun != !plugin->analysis.row_plural)
        return "its vtable needs both 'row_noun' and 'row_plural', or neither";
    return plugin->analysis.analyse ? nullptr : "its vtable needs 'analyse'";
}

/* clang-format off */
const KindDescriptor KINDS[KIND_COUNT] = {
    [IOLENS_KIND_INGEST] = {"ingest", "Ingest", "ingester ingestor reader input",
        sizeof(iolens_ingest_vtable), {}, validate_ingest},
    [IOLENS_KIND_FEATSEL] = {"featsel", "Selectors", "select selector selection feature-selection feature_selection",
        sizeof(iolens_featsel_vtable), {{&TOP_OPTION}}, validate_featsel},
    [IOLENS_KIND_CLUSTER] = {"cluster", "Clusterers", "clusterer clustering",
        sizeof(iolens_cluster_vtable), {{&K_OPTION, .excluded_flags = IOLENS_CHOOSES_K}}, validate_cluster},
    [IOLENS_KIND_METRIC] = {"metrics", "Metrics", "metric",
        sizeof(iolens_metric_vtable),
        {{&COLUMN_OPTION, IOLENS_NEEDS_KNOWN_LABELS}, {&BETTER_OPTION, IOLENS_ASKS_DIRECTION}}, validate_metric},
    [IOLENS_KIND_TRANSFORM] = {"transform", "Transforms", "transformer preprocess step",
        sizeof(iolens_transform_vtable), {}, validate_transform},
    [IOLENS_KIND_ANALYSIS] = {"analysis", "Analyses", "analyser analyzer",
        sizeof(iolens_analysis_vtable), {}, validate_analysis},
};
/* clang-format on */

const char *list_kind_names(Arena *arena) {
    StringList names = {};
    for (size_t kind = FIRST_KIND; kind + 1 < KIND_COUNT; kind++)
        PUSH(arena, names, KINDS[kind].name);
    return arena_format(arena, "%s and %s", string_join(arena, names, ", "),
                        KINDS[KIND_COUNT - 1].name);
}
