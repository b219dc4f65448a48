#include "output/template.h"

#include "base/string_utils.h"
#include "output/assets.h"

static void write_escaped_value(FILE *file, const json_t *value) {
    if (json_is_number(value))
        fprintf(file, "%.6g", json_number_value(value));
    for (const char *string = json_string_value(value); string && *string; string++) {
        if (strchr("<>&\"'", *string))
            fprintf(file, "&#%d;", *string);
        else
            putc_unlocked(*string, file);
    }
}

static const char *render_block(FILE *file, const char *cursor, const json_t *data);

/* Returns the position after the section's closing tag. */
static const char *render_section(FILE *file, const char *body, const json_t *value) {
    const char *section_end = nullptr;
    for (size_t i = 0; i < json_array_size(value); i++)
        section_end = render_block(file, body, json_array_get(value, i));
    bool renders_once =
        value && !json_is_array(value) && !json_is_null(value) && !json_is_false(value);
    return section_end ? section_end : render_block(file, body, renders_once ? value : nullptr);
}

/* Renders up to the end of the template or section, and returns that position. If `data` is NULL,
 * only skips to it. */
static const char *render_block(FILE *file, const char *cursor, const json_t *data) {
    for (const char *tag; (tag = strstr(cursor, "{{"));) {
        if (data)
            fwrite(cursor, 1, (size_t)(tag - cursor), file);
        const char *name = tag + 2 + (strchr("#/>", tag[2]) != nullptr);
        char key[32];
        snprintf(key, sizeof key, "%.*s", (int)strcspn(name, "}"), name);
        cursor = name + strlen(key) + 2;
        const json_t *value = string_equals(key, ".") ? data : json_object_get(data, key);
        if (tag[2] == '/')
            return cursor;
        if (tag[2] == '#')
            cursor = render_section(file, cursor, value);
        else if (tag[2] != '>')
            write_escaped_value(file, value);
        else if (data)
            template_render(file, key, data);
    }
    fputs(cursor, file);
    return cursor;
}

void template_render(FILE *file, const char *asset_name, const json_t *data) {
    render_block(file, get_asset_content(asset_name), data);
}
