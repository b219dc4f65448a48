/* The SIMD instruction set that plugins may use. */
#ifndef IOLENS_RUNTIME_SIMD_H
#define IOLENS_RUNTIME_SIMD_H

#include <iolens/plugin.h>

/* Selects the level named by IOLENS_SIMD, or else the highest that the CPU supports. Logs an error
 * and returns false if the named level is unknown or unsupported. */
bool simd_select_level(void);
iolens_simd simd_get_level(void);
const char *simd_get_name(iolens_simd simd);

#endif
