/* A plugin's findings as parts of a message. */
#ifndef IOLENS_ANALYSIS_FINDING_CODEC_H
#define IOLENS_ANALYSIS_FINDING_CODEC_H

#include "analysis/plugin_call.h"

/* The field that is missing or invalid for the finding's kind, or NULL. */
const char *validate_finding(const iolens_finding *finding);

/* Copies all that a valid finding points to. */
void encode_finding(Message *message, const iolens_finding *finding, size_t group, size_t cluster);
void encode_end_of_findings(Message *message);

/* False at the end. */
bool decode_finding(Arena *arena, Message *message, ScopedFinding *scoped);

#endif
