/* The files in assets/, embedded in the executable. */
#ifndef IOLENS_OUTPUT_ASSETS_H
#define IOLENS_OUTPUT_ASSETS_H

/* Returns the content of the asset `name`, which must exist. */
const char *get_asset_content(const char *name);

#endif
