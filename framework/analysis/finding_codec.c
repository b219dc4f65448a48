#include "analysis/finding_codec.h"

#include "base/string_utils.h"

enum { DEFAULT_POSITION = 1000 };
enum { SCOPE_RESULT = 1, SCOPE_GROUP = 2, SCOPE_CLUSTER = 4 };
enum { ALL_OUTPUTS = IOLENS_OUTPUT_SUMMARY | IOLENS_OUTPUT_REPORT };

static const struct {
    unsigned scopes;
    bool needs_name, needs_text;
} REQUIREMENTS[] = {
    [IOLENS_FINDING_CLUSTER_NAME] = {SCOPE_CLUSTER, false, true},
    [IOLENS_FINDING_VALUE] = {SCOPE_RESULT | SCOPE_GROUP | SCOPE_CLUSTER, true, false},
    [IOLENS_FINDING_CELL] = {SCOPE_GROUP | SCOPE_CLUSTER, true, true},
    [IOLENS_FINDING_FACT] = {SCOPE_RESULT | SCOPE_GROUP | SCOPE_CLUSTER, true, true},
    [IOLENS_FINDING_ADVICE] = {SCOPE_CLUSTER, true, true},
    [IOLENS_FINDING_NOTE] = {SCOPE_RESULT, false, true},
    [IOLENS_FINDING_WARNING] = {SCOPE_RESULT, false, true},
    [IOLENS_FINDING_POINT] = {SCOPE_RESULT | SCOPE_GROUP, false, true},
    [IOLENS_FINDING_TABLE] = {SCOPE_RESULT | SCOPE_GROUP, false, false},
    [IOLENS_FINDING_CHART] = {SCOPE_RESULT | SCOPE_GROUP, true, true},
};

static const char *validate_chart(const iolens_finding *chart) {
    if ((unsigned)chart->chart_kind > IOLENS_CHART_RECTANGLES)
        return "'chart_kind' is out of range";
    if ((chart->x.category_count && !chart->x.categories) ||
        (chart->y.category_count && !chart->y.categories))
        return "an axis has a 'category_count' but no 'categories'";
    if (chart->series_count && !chart->series)
        return "it has a 'series_count' but no 'series'";
    for (size_t i = 0; i < chart->series_count; i++) {
        if (chart->series[i].mark_count && !chart->series[i].marks)
            return "a series has a 'mark_count' but no 'marks'";
        if (chart->series[i].style > IOLENS_STYLE_GREY)
            return "a series has a 'style' above IOLENS_STYLE_GREY";
    }
    return nullptr;
}

const char *validate_finding(const iolens_finding *finding) {
    if ((unsigned)finding->kind >= IOLENS_COUNT(REQUIREMENTS))
        return "'kind' is out of range";
    auto required = REQUIREMENTS[finding->kind];
    unsigned scope = finding->cluster ? SCOPE_CLUSTER : finding->group ? SCOPE_GROUP : SCOPE_RESULT;
    if (!(required.scopes & scope))
        return "'group' and 'cluster' give a scope that this kind does not have";
    if (required.needs_name && !(finding->name && *finding->name))
        return "this kind needs 'name'";
    if (required.needs_text && !finding->text)
        return "this kind needs 'text'";
    if (finding->kind == IOLENS_FINDING_ADVICE && !finding->evidence)
        return "this kind needs 'evidence'";
    if (finding->kind == IOLENS_FINDING_TABLE && finding->row_count && !finding->cells)
        return "it has a 'row_count' but no 'cells'";
    return finding->kind == IOLENS_FINDING_CHART ? validate_chart(finding) : nullptr;
}

typedef struct {
    size_t group, cluster;
    iolens_finding_kind kind;
    unsigned outputs;
    int position;
    double number;
} FindingHeader;

static void encode_string(Message *message, const char *string) {
    message_append_string(message, string ? arena_format(&message->arena, "%s", string) : nullptr);
}

static const char *decode_string(Arena *arena, Message *message) {
    const char *string = message_read_pointer(message);
    return string ? arena_format(arena, "%s", string) : nullptr;
}

static void encode_strings(Message *message, const char *const *strings, size_t count) {
    MESSAGE_APPEND_VALUE(message, size_t, count);
    for (size_t i = 0; i < count; i++)
        encode_string(message, strings[i] ? strings[i] : "");
}

static StringList decode_strings(Arena *arena, Message *message) {
    StringList strings = {};
    for (size_t count = MESSAGE_READ_VALUE(message, size_t); count > 0; count--)
        PUSH(arena, strings, string_escape(arena, decode_string(arena, message)));
    return strings;
}

static void encode_axis(Message *message, iolens_axis axis) {
    encode_string(message, axis.label);
    encode_strings(message, axis.categories, axis.category_count);
    MESSAGE_APPEND_VALUE(message, bool, axis.is_integer);
}

static ChartAxis decode_axis(Arena *arena, Message *message) {
    ChartAxis axis = {decode_string(arena, message)};
    axis.categories = decode_strings(arena, message);
    axis.is_integer = MESSAGE_READ_VALUE(message, bool);
    return axis;
}

static void encode_chart(Message *message, const iolens_finding *chart) {
    MESSAGE_APPEND_VALUE(message, iolens_chart_kind, chart->chart_kind);
    encode_axis(message, chart->x);
    encode_axis(message, chart->y);
    MESSAGE_APPEND_VALUE(message, size_t, chart->series_count);
    for (size_t i = 0; i < chart->series_count; i++) {
        const iolens_series *series = &chart->series[i];
        const iolens_mark *marks =
            arena_copy(&message->arena, series->marks, series->mark_count, sizeof *marks);
        encode_string(message, series->name);
        MESSAGE_APPEND_VALUE(message, size_t, series->style);
        MESSAGE_APPEND_ARRAY(message, marks, series->mark_count);
    }
}

static Chart decode_chart(Arena *arena, Message *message, const char *title) {
    Chart chart = {MESSAGE_READ_VALUE(message, iolens_chart_kind), title};
    chart.x = decode_axis(arena, message);
    chart.y = decode_axis(arena, message);
    for (size_t count = MESSAGE_READ_VALUE(message, size_t); count > 0; count--) {
        const char *name = decode_string(arena, message);
        Series *series = chart_add_series(arena, &chart, name, MESSAGE_READ_VALUE(message, size_t));
        iolens_state marks = message_read_copy(message, arena);
        series->marks.items = (iolens_mark *)marks.bytes;
        series->marks.count = marks.length / sizeof(iolens_mark);
    }
    return chart;
}

static void encode_table(Message *message, const iolens_finding *table) {
    MESSAGE_APPEND_VALUE(message, size_t, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        encode_strings(message, table->cells + row * table->column_count, table->column_count);
}

static TextTable decode_table(Arena *arena, Message *message) {
    TextTable table = {arena};
    for (size_t count = MESSAGE_READ_VALUE(message, size_t); count > 0; count--)
        PUSH(arena, table.rows, decode_strings(arena, message));
    return table;
}

void encode_finding(Message *message, const iolens_finding *finding, size_t group, size_t cluster) {
    MESSAGE_APPEND_VALUE(message, FindingHeader, group, cluster, finding->kind,
                         finding->outputs & ALL_OUTPUTS ? finding->outputs & ALL_OUTPUTS
                                                        : ALL_OUTPUTS,
                         finding->position ? finding->position : DEFAULT_POSITION, finding->number);
    encode_string(message, finding->name);
    encode_string(message, finding->text);
    encode_string(message, finding->evidence);
    if (finding->kind == IOLENS_FINDING_TABLE)
        encode_table(message, finding);
    if (finding->kind == IOLENS_FINDING_CHART)
        encode_chart(message, finding);
}

void encode_end_of_findings(Message *message) {
    message_append(message, nullptr, 0);
}

bool decode_finding(Arena *arena, Message *message, ScopedFinding *scoped) {
    const FindingHeader *header = message_read_pointer(message);
    if (!header)
        return false;
    *scoped = (ScopedFinding){header->group,
                              header->cluster,
                              {(int)header->kind, header->outputs, .position = header->position,
                               .number = header->number}};
    Finding *finding = &scoped->finding;
    finding->name = decode_string(arena, message);
    finding->text = decode_string(arena, message);
    finding->evidence = decode_string(arena, message);
    if (header->kind == IOLENS_FINDING_TABLE)
        finding->table = decode_table(arena, message);
    if (header->kind == IOLENS_FINDING_CHART)
        finding->chart = decode_chart(arena, message, finding->text);
    return true;
}
