/* Builds the data for assets/report.html, where every string is escaped. */
#include "output/report.h"

#include "base/string_utils.h"
#include "common/minmax.h"
#include "config/json.h"
#include "output/plot.h"
#include "output/template.h"

enum { MAX_CELL_LENGTH = 200, MAX_TEXT_LENGTH = 600, MAX_NARROW_COLUMNS = 11 };

typedef struct {
    Arena *arena;
    json_t *sections, *blocks; /* The blocks are those of the last section. */
    json_t *plots;             /* By file name. */
    const char *plot_suffix;   /* Names the current group. */
} Page;

static json_t *encode_clipped(const Page *page, const char *text, size_t max_length) {
    return string_to_json(string_truncate(page->arena, text ? text : "", max_length));
}

static void start_section(Page *page, const char *heading) {
    page->blocks = json_array();
    json_array_append_new(
        page->sections,
        json_pack("{ss so so}", "anchor",
                  arena_format(page->arena, "part-%zu", json_array_size(page->sections) + 1),
                  "heading", encode_clipped(page, heading, MAX_CELL_LENGTH), "blocks",
                  page->blocks));
}

static void add_text_block(Page *page, const char *kind, const char *text) {
    json_array_append_new(page->blocks,
                          json_pack("{so}", kind, encode_clipped(page, text, MAX_TEXT_LENGTH)));
}

/* Adjacent items of one kind share a list or a row. */
static void add_item(Page *page, const char *kind, json_t *item) {
    json_t *list =
        json_object_get(json_array_get(page->blocks, json_array_size(page->blocks) - 1), kind);
    if (list)
        json_array_append_new(json_object_get(list, "items"), item);
    else
        json_array_append_new(page->blocks, json_pack("{s{s[o]}}", kind, "items", item));
}

static void add_chart(Page *page, const Finding *finding) {
    json_t *figure = encode_chart(page->arena, &finding->chart);
    char *name = arena_format(page->arena, "plot-%.80s%s.svg", finding->name, page->plot_suffix);
    for (char *character = name; *character; character++)
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.", *character))
            *character = '-';
    json_object_set(page->plots, name, figure);
    add_item(page, "figures", figure);
}

static void add_table(Page *page, const Finding *finding) {
    TextTable table = {page->arena, finding->table.rows};
    if (table.rows.count < 2)
        return;
    const TextTableColumn *columns = text_table_measure_columns(&table);
    json_t *header = json_array(), *rows = json_array();
    for (size_t row = 0; row < table.rows.count; row++) {
        json_t *cells = row ? json_array() : header;
        for (size_t i = 0; i < table.rows.items[row].count; i++)
            if (columns[i].has_values)
                json_array_append_new(
                    cells,
                    json_pack("{so sb}", "text",
                              encode_clipped(page, table.rows.items[row].items[i], MAX_CELL_LENGTH),
                              "number", !columns[i].is_text));
        if (row)
            json_array_append_new(rows, cells);
    }
    json_array_append_new(page->blocks,
                          json_pack("{s{so sb sb so so}}", "table", "caption",
                                    encode_clipped(page, finding->text, MAX_TEXT_LENGTH),
                                    "sortable", finding->kind == FINDING_SORTABLE_TABLE, "wide",
                                    json_array_size(header) > MAX_NARROW_COLUMNS, "header", header,
                                    "rows", rows));
}

static void add_findings(Page *page, Findings findings, Section section) {
    for (const Finding *finding = findings.items; finding < findings.items + findings.count;
         finding++) {
        if (finding->outputs != IOLENS_OUTPUT_REPORT || finding->section != section)
            continue;
        if (finding->kind == FINDING_LEAD || finding->kind == FINDING_PARAGRAPH)
            add_text_block(page, finding->kind == FINDING_LEAD ? "lead" : "paragraph",
                           finding->text);
        else if (finding->kind == IOLENS_FINDING_POINT)
            add_item(page, "points", encode_clipped(page, finding->text, MAX_TEXT_LENGTH));
        else if (finding->kind == IOLENS_FINDING_CHART)
            add_chart(page, finding);
        else if (finding->kind == IOLENS_FINDING_TABLE || finding->kind == FINDING_SORTABLE_TABLE)
            add_table(page, finding);
    }
}

/* An array with an object for each finding of this kind. */
static json_t *encode_findings(const Page *page, Findings findings, int kind) {
    json_t *array = json_array();
    for (const Finding *finding = findings.items; finding < findings.items + findings.count;
         finding++)
        if (finding->outputs == IOLENS_OUTPUT_REPORT && finding->kind == kind && *finding->text)
            json_array_append_new(
                array, json_pack("{so so so}", "term",
                                 encode_clipped(page, finding->name, MAX_CELL_LENGTH), "text",
                                 encode_clipped(page, finding->text, MAX_TEXT_LENGTH), "evidence",
                                 encode_clipped(page, finding->evidence, MAX_TEXT_LENGTH)));
    return array;
}

static void add_cluster_cards(Page *page, const ResultGroup *group) {
    for (size_t i = 0; i < min_size(group->clusters.count, MAX_DISPLAYED_CLUSTERS); i++) {
        const ResultCluster *cluster = &group->clusters.items[i];
        add_item(page, "cards",
                 json_pack("{so ss so so}", "title",
                           encode_clipped(page, cluster->title, MAX_CELL_LENGTH), "color",
                           get_style_color(cluster->style), "facts",
                           encode_findings(page, cluster->findings, IOLENS_FINDING_FACT), "advice",
                           encode_findings(page, cluster->findings, IOLENS_FINDING_ADVICE)));
    }
}

/* One group has a section for each part. Several have one each, with subheadings. */
static void add_group(Page *page, const ResultSet *results, const ResultGroup *group) {
    bool is_only_group = results->groups.count == 1;
    start_section(page, is_only_group ? "Findings" : group->name);
    page->plot_suffix =
        is_only_group ? "" : arena_format(page->arena, "-%zu-%.40s", group->number, group->name);
    add_findings(page, group->findings, SECTION_FINDINGS);
    if (is_only_group)
        add_findings(page, results->findings, SECTION_FINDINGS);
    for (Section section = SECTION_CLASSES; section <= SECTION_METHODS; section++) {
        const char *heading = section == SECTION_CLASSES ? "The classes" : "The methods";
        is_only_group ? start_section(page, heading) : add_text_block(page, "subheading", heading);
        if (section == SECTION_CLASSES)
            add_cluster_cards(page, group);
        add_findings(page, group->findings, section);
    }
}

static bool render_file(Staging *staging, const char *name, const char *asset, const json_t *data) {
    FILE *file = staging_create_file(staging, name);
    if (file)
        template_render(file, asset, data);
    return file && staging_close_file(staging, file);
}

bool write_report(Staging *staging, const ResultSet *results) {
    Arena arena = {};
    Page page = {&arena, json_array(), .plots = json_object(), ""};
    if (results->groups.count != 1) {
        start_section(&page, "Findings");
        add_findings(&page, results->findings, SECTION_FINDINGS);
    }
    for (size_t i = 0; i < results->groups.count; i++)
        if (results->groups.items[i].is_in_report)
            add_group(&page, results, &results->groups.items[i]);
    start_section(&page, "What was left out");
    add_findings(&page, results->findings, SECTION_INPUTS);
    json_t *data =
        json_pack("{so so ss so so so so}", "title", string_to_json(results->title), "name",
                  string_to_json(results->name), "version", IOLENS_VERSION, "totals",
                  encode_findings(&page, results->findings, IOLENS_FINDING_FACT), "notes",
                  encode_findings(&page, results->findings, IOLENS_FINDING_NOTE), "warnings",
                  encode_findings(&page, results->findings, IOLENS_FINDING_WARNING), "sections",
                  page.sections);
    if (!data)
        exit_out_of_memory();
    bool is_written = render_file(staging, "report.html", "report.html", data);
    for (void *plot = json_object_iter(page.plots); is_written && plot;
         plot = json_object_iter_next(page.plots, plot))
        is_written =
            render_file(staging, arena_format(staging->arena, "%s", json_object_iter_key(plot)),
                        "plot.svg", json_object_iter_value(plot));
    json_decref(page.plots);
    json_decref(data);
    arena_free(&arena);
    return is_written;
}
