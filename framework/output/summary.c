#include "output/summary.h"

#include "base/string_utils.h"

typedef struct {
    FILE *file;
    Arena arena;
    bool is_at_block_start; /* After a blank line or a heading. */
} SummaryPrinter;

static void print_line(SummaryPrinter *printer, const char *prefix, const char *text,
                       const char *suffix) {
    fprintf(printer->file, "%s%s%s\n", prefix, string_escape(&printer->arena, text), suffix);
    printer->is_at_block_start = !*text;
}

static void start_block(SummaryPrinter *printer) {
    if (!printer->is_at_block_start)
        print_line(printer, "", "", "");
}

static void print_table(SummaryPrinter *printer, const Finding *finding) {
    TextTable table = {&printer->arena, finding->table.rows};
    if (table.rows.count < 2)
        return;
    if (finding->text) {
        start_block(printer);
        print_line(printer, "", finding->text, ":");
    }
    text_table_print(&table, printer->file);
    printer->is_at_block_start = false;
}

static bool is_header_finding(const Finding *finding) {
    return finding->section == SECTION_HEADER || finding->kind == IOLENS_FINDING_NOTE ||
           finding->kind == IOLENS_FINDING_WARNING;
}

static void print_findings(SummaryPrinter *printer, Findings findings, bool is_header) {
    for (const Finding *finding = findings.items; finding < findings.items + findings.count;
         finding++) {
        int kind = finding->kind;
        if (finding->outputs != IOLENS_OUTPUT_SUMMARY || is_header_finding(finding) != is_header)
            continue;
        if (kind == FINDING_LEAD)
            start_block(printer);
        if (kind == IOLENS_FINDING_TABLE)
            print_table(printer, finding);
        else if (kind != IOLENS_FINDING_FACT && kind != IOLENS_FINDING_CHART)
            print_line(printer, kind == IOLENS_FINDING_WARNING ? "Warning: " : "", finding->text,
                       "");
    }
}

/* As "== 2026-04: 85 jobs, 12 distinct phases ==". */
static void print_group_heading(SummaryPrinter *printer, const ResultGroup *group) {
    Arena *arena = &printer->arena;
    StringList facts = {};
    for (size_t i = 0; i < group->findings.count; i++) {
        const Finding *fact = &group->findings.items[i];
        if (fact->kind == IOLENS_FINDING_FACT && fact->outputs == IOLENS_OUTPUT_SUMMARY)
            PUSH(arena, facts, string_join_nonempty(arena, fact->text, fact->name));
    }
    print_line(printer,
               "== ", arena_format(arena, "%s: %s", group->name, string_join(arena, facts, ", ")),
               " ==");
    printer->is_at_block_start = true;
}

void print_summary(FILE *file, const ResultSet *results) {
    SummaryPrinter printer = {file};
    print_findings(&printer, results->findings, true);
    for (size_t i = 0; i < results->groups.count && results->groups.items[i].is_in_summary; i++) {
        start_block(&printer);
        if (results->is_grouped)
            print_group_heading(&printer, &results->groups.items[i]);
        print_findings(&printer, results->groups.items[i].findings, false);
    }
    print_findings(&printer, results->findings, false);
    arena_free(&printer.arena);
}
