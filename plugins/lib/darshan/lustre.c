/* LUSTRE records, whose length varies with the file's layout. */
#include "darshan/reader.h"

#include "common/try.h"

typedef struct {
    DarshanLog *log;
    DarshanStripeVisitor visit;
    void *context;
} StripeParser;

static iolens_status report_invalid_layout(const StripeParser *parser) {
    return REFUSE(parser->log, "damaged: a LUSTRE record has an invalid stripe count");
}

static iolens_status parse_version_1(void *context, const void *data, size_t word_count,
                                     size_t *consumed_count) {
    enum { STRIPE_SIZE = 5, STRIPE_WIDTH = 6, HEADER_WORDS = 7 };
    const StripeParser *parser = context;
    const int64_t *words = data;
    if (word_count < HEADER_WORDS)
        return IOLENS_OK;
    if (words[STRIPE_WIDTH] < 0)
        return report_invalid_layout(parser);
    DarshanStripes stripes = {
        (uint64_t)words[0],         0, -1, words[STRIPE_SIZE], words + HEADER_WORDS,
        (size_t)words[STRIPE_WIDTH]};
    if (stripes.ost_count > word_count - HEADER_WORDS)
        return IOLENS_OK;
    *consumed_count = HEADER_WORDS + stripes.ost_count;
    return parser->visit(parser->context, &stripes);
}

static iolens_status parse_version_2(void *context, const void *data, size_t word_count,
                                     size_t *consumed_count) {
    enum { UNUSED = -1 };
    const StripeParser *parser = context;
    const int64_t *words = data;
    if (word_count < LUSTRE_HEADER_WORDS)
        return IOLENS_OK;
    if (words[LUSTRE_COMPONENTS] < 1) {
        *consumed_count = LUSTRE_HEADER_WORDS;
        return IOLENS_OK;
    }
    if (words[LUSTRE_STRIPES] < 0)
        return report_invalid_layout(parser);
    size_t component_count = (size_t)words[LUSTRE_COMPONENTS],
           remaining_osts = (size_t)words[LUSTRE_STRIPES];
    if (component_count > word_count || remaining_osts > word_count ||
        LUSTRE_HEADER_WORDS + component_count * LUSTRE_COMPONENT_WORDS + remaining_osts >
            word_count)
        return IOLENS_OK;
    const int64_t *component = words + LUSTRE_HEADER_WORDS,
                  *osts = component + component_count * LUSTRE_COMPONENT_WORDS;
    *consumed_count =
        LUSTRE_HEADER_WORDS + component_count * LUSTRE_COMPONENT_WORDS + remaining_osts;
    for (; component_count > 0 && component[0] != UNUSED;
         component_count--, component += LUSTRE_COMPONENT_WORDS) {
        DarshanStripes stripes = {
            (uint64_t)words[0],
            component[LUSTRE_EXTENT_START],
            component[LUSTRE_EXTENT_END],
            component[LUSTRE_STRIPE_SIZE],
            osts,
            component[LUSTRE_STRIPE_COUNT] > 0 ? (size_t)component[LUSTRE_STRIPE_COUNT] : 0};
        if (stripes.ost_count > remaining_osts)
            return report_invalid_layout(parser);
        TRY(parser->visit(parser->context, &stripes));
        osts += stripes.ost_count;
        remaining_osts -= stripes.ost_count;
    }
    return IOLENS_OK;
}

iolens_status darshan_visit_stripes(DarshanLog *log, DarshanStripeVisitor visit, void *context) {
    return parse_region(log, DARSHAN_LUSTRE,
                        log->regions[DARSHAN_LUSTRE].version == 1 ? parse_version_1
                                                                  : parse_version_2,
                        &(StripeParser){log, visit, context});
}
