/* Renders the templates in assets/. The tags are a subset of Mustache:
 *   {{key}}             The value, always escaped. The key "." is the current value.
 *   {{#key}}..{{/key}}  Once for each item of an array, or for any value but null and false.
 *   {{>file}}           Another asset.
 */
#ifndef IOLENS_OUTPUT_TEMPLATE_H
#define IOLENS_OUTPUT_TEMPLATE_H

#include <jansson.h>
#include <stdio.h>

void template_render(FILE *file, const char *asset_name, const json_t *data);

#endif
