#include "output/assets.h"

#include "base/string_utils.h"

static const unsigned char PLOT_SVG[] = {
#embed "assets/plot.svg" suffix(, 0)
};
static const unsigned char REPORT_CSS[] = {
#embed "assets/report.css" suffix(, 0)
};
static const unsigned char REPORT_HTML[] = {
#embed "assets/report.html" suffix(, 0)
};
static const unsigned char SORT_JS[] = {
#embed "assets/sort.js" suffix(, 0)
};

static const struct {
    const char *name;
    const unsigned char *content;
} ASSETS[] = {
    {"plot.svg", PLOT_SVG},
    {"report.css", REPORT_CSS},
    {"report.html", REPORT_HTML},
    {"sort.js", SORT_JS},
};

const char *get_asset_content(const char *name) {
    size_t index = 0;
    while (!string_equals(ASSETS[index].name, name))
        index++;
    return (const char *)ASSETS[index].content;
}
