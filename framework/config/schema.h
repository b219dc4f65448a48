#ifndef IOLENS_CONFIG_SCHEMA_H
#define IOLENS_CONFIG_SCHEMA_H

#include "plugin/registry.h"

#include <stdio.h>

/* Prints a JSON Schema (draft 7) of the pipelines that these plugins allow. */
void print_schema(Arena *arena, const Registry *registry, FILE *file);

#endif
