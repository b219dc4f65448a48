#include "config/pages.h"

#include "base/replace.h"
#include "base/string_utils.h"
#include "base/text_table.h"
#include "plugin/kinds.h"

#include <ctype.h>

static const char *get_string_or_empty(const char *text) {
    return text ? text : "";
}

static const char *describe_values(Arena *arena, const iolens_option *option) {
    static const char *const TYPES[] = {"integer", "number", "true|false",
                                        "text",    "list",   "command"};
    if (option->choices)
        return option->choices;
    if (option->min == 0 && option->max == 0)
        return TYPES[option->type];
    return arena_format(arena, "%s, %.15g to %.15g", TYPES[option->type], option->min, option->max);
}

static TextTable build_option_table(Arena *arena, OptionTable options) {
    TextTable table = text_table_create(arena, "option,values,default,meaning");
    for (size_t i = 0; i < options.count; i++) {
        const iolens_option *option = &options.items[i];
        text_table_add_row(&table);
        text_table_add_cell(&table, "%s", option->name);
        text_table_add_cell(&table, "%s", describe_values(arena, option));
        text_table_add_cell(&table, "%s", option->fallback ? option->fallback : "(required)");
        text_table_add_cell(&table, "%s", get_string_or_empty(option->help));
    }
    return table;
}

static TextTable build_column_table(Arena *arena, const iolens_ingest_vtable *ingest) {
    TextTable table = text_table_create(arena, "column,role,unit,meaning");
    for (size_t i = 0; i < ingest->column_count; i++) {
        const iolens_column *column = &ingest->columns[i];
        bool is_feature = column->role == IOLENS_ROLE_FEATURE && column->type != IOLENS_CELL_TEXT;
        text_table_add_row(&table);
        text_table_add_cell(&table, "%s", column->name);
        text_table_add_cell(&table, is_feature ? "feature" : "identity");
        text_table_add_cell(&table, "%s", get_string_or_empty(column->unit));
        text_table_add_cell(&table, "%s", get_string_or_empty(column->help));
    }
    return table;
}

static void print_as_text(TextTable table) {
    text_table_print(&table, stdout);
}

static void print_escaped(const char *text) {
    for (; *text; text++) {
        /* Within a word, '_' means nothing to Markdown. */
        if (strchr("\\`*[]<|&", *text) || (*text == '_' && !isalnum((unsigned char)text[1])))
            putchar('\\');
        putchar(*text);
    }
}

static void print_as_markdown(TextTable table) {
    for (size_t row = 0; row < table.rows.count; row++) {
        StringList cells = table.rows.items[row];
        for (size_t i = 0; i < cells.count; i++) {
            fputs("| ", stdout);
            print_escaped(cells.items[i]);
            putchar(' ');
        }
        puts("|");
        for (size_t i = 0; row == 0 && i < cells.count; i++)
            fputs(i + 1 < cells.count ? "| --- " : "| --- |\n", stdout);
    }
}

static void print_options(Arena *arena, OptionTable options, void (*print)(TextTable)) {
    puts(options.count ? "" : "\nIt has no options.");
    if (options.count)
        print(build_option_table(arena, options));
}

static void print_analysis_conditions(Arena *arena, const iolens_analysis_vtable *analysis) {
    for (const char *const *required = analysis->required_meanings; required && *required;
         required++)
        printf("It requires a column with the meaning `%s`.\n",
               string_escape(arena, replace_substrings(arena, *required, "|", "` or `")));
    if (analysis->default_order)
        printf("It runs by default, with order %d.\n", analysis->default_order);
}

static void print_details(Arena *arena, const Plugin *plugin, void (*print)(TextTable)) {
    if (plugin->descriptor.kind == IOLENS_KIND_ANALYSIS)
        print_analysis_conditions(arena, &plugin->analysis);
    if (plugin->descriptor.kind == IOLENS_KIND_METRIC &&
        !plugin_has_flag(plugin, IOLENS_ASKS_DIRECTION))
        printf("%s is better.\n", plugin->metric.lower_is_better ? "Lower" : "Higher");
    print_options(arena, plugin->options, print);
    if (plugin->descriptor.kind == IOLENS_KIND_INGEST && plugin->ingest.column_count) {
        putchar('\n');
        print(build_column_table(arena, &plugin->ingest));
    }
}

void print_plugin_list(Arena *arena, const Registry *registry) {
    TextTable table = text_table_create(arena, "kind,name,version,summary");
    for (iolens_kind kind = IOLENS_KIND_INGEST; (int)kind < KIND_COUNT; kind++) {
        StringList names = registry_list_names(arena, registry, kind);
        for (size_t i = 0; i < names.count; i++) {
            const iolens_plugin *descriptor =
                &registry_find(registry, kind, names.items[i])->descriptor;
            text_table_add_row(&table);
            text_table_add_cell(&table, "%s", get_kind_name(kind));
            text_table_add_cell(&table, "%s", descriptor->name);
            text_table_add_cell(&table, "%s", descriptor->version);
            text_table_add_cell(&table, "%s", descriptor->summary);
        }
    }
    print_as_text(table);
    printf("\nPreprocessing steps: %s\n",
           string_join(arena, list_step_names(arena, nullptr), ", "));
    puts("`iolens plugins NAME` describes a plugin or a step.");
}

void print_plugin_page(Arena *arena, const Plugin *plugin) {
    const iolens_plugin *descriptor = &plugin->descriptor;
    printf("%s %s (%s): %s\nFile: %s\n", descriptor->name,
           string_escape(arena, descriptor->version), get_kind_name(descriptor->kind),
           string_escape(arena, descriptor->summary), string_escape(arena, plugin->path));
    print_details(arena, plugin, print_as_text);
}

void print_step_page(Arena *arena, const Step *step) {
    printf("%s (preprocessing step): %s\n", step->name, step->summary);
    print_options(arena, step->options, print_as_text);
}

static void print_heading(Arena *arena, const char *name, const char *summary) {
    printf("\n### `%s`\n\n", name);
    print_escaped(string_escape(arena, summary));
    puts(".");
}

void print_markdown_reference(Arena *arena, const Registry *registry) {
    puts("# Plugins and options\n\n`iolens plugins --markdown` prints this page from the plugins' "
         "descriptors.");
    for (iolens_kind kind = IOLENS_KIND_INGEST; (int)kind < KIND_COUNT; kind++) {
        printf("\n## %s\n", KINDS[kind].title);
        StringList names = registry_list_names(arena, registry, kind);
        for (size_t i = 0; i < names.count; i++) {
            const Plugin *plugin = registry_find(registry, kind, names.items[i]);
            print_heading(arena, plugin->descriptor.name, plugin->descriptor.summary);
            print_details(arena, plugin, print_as_markdown);
        }
    }
    puts("\n## Preprocessing steps");
    StringList names = list_step_names(arena, nullptr);
    for (size_t i = 0; i < names.count; i++) {
        const Step *step = find_builtin_step(names.items[i]);
        print_heading(arena, step->name, step->summary);
        print_options(arena, step->options, print_as_markdown);
    }
}
