/* Prints reference pages from plugin and step descriptors, as terminal text or Markdown. */
#ifndef IOLENS_CONFIG_PAGES_H
#define IOLENS_CONFIG_PAGES_H

#include "config/steps.h"
#include "plugin/registry.h"

void print_plugin_list(Arena *arena, const Registry *registry);
void print_plugin_page(Arena *arena, const Plugin *plugin);
void print_step_page(Arena *arena, const Step *step);

/* Prints every plugin and step, in Markdown. */
void print_markdown_reference(Arena *arena, const Registry *registry);

#endif
