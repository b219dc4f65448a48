#include "analysis/finding.h"

#include "base/string_utils.h"

Series *chart_add_series(Arena *arena, Chart *chart, const char *name, size_t style) {
    PUSH(arena, chart->series, {name, style});
    return &chart->series.items[chart->series.count - 1];
}

static bool is_replaceable(const Finding *finding) {
    return finding->name && finding->kind >= IOLENS_FINDING_POINT;
}

/* True if there was one to replace. */
static bool replace_finding(Findings *findings, Finding finding) {
    bool has_replaced = false;
    for (size_t i = 0; is_replaceable(&finding) && i < findings->count; i++) {
        Finding *earlier = &findings->items[i];
        if (!is_replaceable(earlier) || earlier->outputs != finding.outputs ||
            !string_equals(earlier->name, finding.name))
            continue;
        finding.section = earlier->section;
        finding.position = earlier->position;
        /* Of several with one name, as the tables "means", the later ones are hidden. */
        *earlier = finding;
        earlier->outputs = has_replaced ? 0 : finding.outputs;
        has_replaced = true;
    }
    return has_replaced;
}

static void insert_finding(Arena *arena, Findings *findings, Finding finding) {
    PUSH(arena, *findings, finding);
    size_t index = findings->count - 1;
    for (; index > 0 && findings->items[index - 1].position > finding.position; index--)
        findings->items[index] = findings->items[index - 1];
    findings->items[index] = finding;
}

void findings_add(Arena *arena, Findings *findings, Finding finding) {
    unsigned outputs = finding.outputs;
    for (finding.outputs = IOLENS_OUTPUT_SUMMARY; finding.outputs <= IOLENS_OUTPUT_REPORT;
         finding.outputs <<= 1)
        if (outputs & finding.outputs && !replace_finding(findings, finding))
            insert_finding(arena, findings, finding);
}

static void write_finding(const FindingWriter *writer, Finding finding) {
    finding.outputs = writer->output;
    finding.section = writer->section;
    finding.position = writer->position;
    insert_finding(writer->arena, writer->findings, finding);
}

void write_statement(const FindingWriter *writer, int kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_finding(writer, (Finding){kind, .text = arena_vformat(writer->arena, format, arguments)});
    va_end(arguments);
}

void write_fact(const FindingWriter *writer, const char *name, const char *text) {
    write_finding(writer, (Finding){IOLENS_FINDING_FACT, .name = name, .text = text});
}

void write_table(const FindingWriter *writer, const char *name, TextTable table,
                 const char *caption) {
    write_finding(writer,
                  (Finding){IOLENS_FINDING_TABLE, .name = name, .text = caption, .table = table});
}

void write_chart(const FindingWriter *writer, const char *name, Chart chart) {
    write_finding(writer, (Finding){IOLENS_FINDING_CHART, .name = name, .chart = chart});
}
