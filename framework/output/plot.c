#include "output/plot.h"

#include "base/string_utils.h"
#include "config/json.h"

#include <ctype.h>
#include <math.h>

constexpr int WIDTH = 600;
constexpr int TOP_MARGIN = 34;
constexpr int LINE_HEIGHT = 17;
constexpr int COLOR_COUNT = 8;
constexpr int MAX_LABEL_LENGTH = 48;
constexpr int MAX_LEGEND_LENGTH = 80;

/* The Okabe-Ito palette, which is distinguishable with common color vision deficiencies. */
const char *get_style_color(size_t style) {
    static const char *const PALETTE[COLOR_COUNT] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                     "#56b4e9", "#d55e00", "#000000", "#d9c920"};
    return style < IOLENS_STYLE_COUNT ? PALETTE[style % COLOR_COUNT] : "#a8a8a8";
}

/* Maps values from `low` to `high` to pixels from `start` to `end`. */
typedef struct {
    double low, high, step, start, end;
} Scale;

typedef struct {
    Arena *arena;
    json_t *paths, *texts;
    Scale x, y;
} Canvas;

static double to_pixels(Scale scale, double value) {
    return scale.start + (value - scale.low) / (scale.high - scale.low) * (scale.end - scale.start);
}

static bool is_drawn(const iolens_mark *mark) {
    return isfinite(mark->x + mark->y + mark->x_end + mark->y_end);
}

static Scale choose_scale(const Chart *chart, const ChartAxis *axis) {
    if (axis->categories.count)
        return (Scale){0, (double)axis->categories.count, 1};
    double low = INFINITY, high = -INFINITY;
    for (const Series *series = chart->series.items;
         series < chart->series.items + chart->series.count; series++) {
        for (const iolens_mark *mark = series->marks.items;
             mark < series->marks.items + series->marks.count; mark++) {
            double from = axis == &chart->x ? mark->x : mark->y;
            double to = chart->kind != IOLENS_CHART_RECTANGLES ? from
                        : axis == &chart->x                    ? mark->x_end
                                                               : mark->y_end;
            low = is_drawn(mark) ? fmin(low, fmin(from, to)) : low;
            high = is_drawn(mark) ? fmax(high, fmax(from, to)) : high;
        }
    }
    if (!(high - low > 1e-4 * fabs(high) + 1e-300)) {
        low = isfinite(low) ? low - fabs(low) / 10 : 0;
        high = low + (low != 0 ? fabs(low) / 4 : 1);
    }
    double min_step = (high - low) / 7, power = pow(10, floor(log10(min_step)));
    double step = power * (min_step > 5 * power   ? 10
                           : min_step > 2 * power ? 5
                           : min_step > power     ? 2
                                                  : 1);
    step = axis->is_integer ? fmax(step, 1) : step;
    return (Scale){step * floor(low / step + 1e-9), step * ceil(high / step - 1e-9), step};
}

static void add_path(Canvas *canvas, const char *outline, const char *color, double width,
                     double fill) {
    json_array_append_new(canvas->paths, json_pack("{ss ss sf sf}", "outline", outline, "color",
                                                   color, "width", width, "fill", fill));
}

static void add_text(Canvas *canvas, double x, double y, const char *anchor, const char *text,
                     bool upright) {
    if (text)
        json_array_append_new(canvas->texts,
                              json_pack("{sf sf ss so sb}", "x", round(x), "y", round(y), "anchor",
                                        anchor, "text", string_to_json(text), "upright", upright));
}

/* At 12 points in DejaVu Sans, the widest common fallback font. */
static double estimate_text_width(const char *text) {
    double width = 0;
    for (; *text; text++)
        width += strchr(" ,.:-ijlrtfI", *text)   ? 4.2
                 : strchr("mwMW", *text)         ? 11.5
                 : isupper((unsigned char)*text) ? 8.9
                                                 : 7.6;
    return width;
}

/* Bold letters are up to a fifth wider than regular ones. */
static double choose_title_size(const char *title) {
    return fmin(14, floor(12 * (WIDTH - 8) / (1.2 * estimate_text_width(title))));
}

static double get_max_label_width(Arena *arena, StringList texts) {
    double max_width = 0;
    for (size_t i = 0; i < texts.count; i++)
        max_width =
            fmax(max_width,
                 estimate_text_width(string_truncate(arena, texts.items[i], MAX_LABEL_LENGTH)));
    return max_width;
}

static void draw_ticks(Canvas *canvas, const ChartAxis *axis, bool is_x) {
    Scale scale = is_x ? canvas->x : canvas->y, cross_scale = is_x ? canvas->y : canvas->x;
    StringList names = axis->categories;
    size_t count =
        names.count ? names.count : (size_t)round((scale.high - scale.low) / scale.step) + 1;
    double required_width = (get_max_label_width(canvas->arena, names) + 14) * (double)names.count;
    size_t tick_step = is_x ? (size_t)(required_width / (scale.end - scale.start)) + 1 : 1;
    for (size_t i = 0; i < count; i += tick_step) {
        double value = names.count ? (double)i + 0.5
                                   : scale.step * (round(scale.low / scale.step) + (double)i);
        double position = to_pixels(scale, value);
        const char *text = names.count
                               ? string_truncate(canvas->arena, names.items[i], MAX_LABEL_LENGTH)
                               : arena_format(canvas->arena, "%g", value + 0.0);
        add_text(canvas, is_x ? position : cross_scale.start - 7,
                 is_x ? fmax(cross_scale.start, cross_scale.end) + LINE_HEIGHT : position + 4,
                 is_x ? "middle" : "end", text, false);
        if (!names.count)
            add_path(canvas,
                     is_x ? arena_format(canvas->arena, "M%.1f %.1fV%.1f", position,
                                         cross_scale.start, cross_scale.end)
                          : arena_format(canvas->arena, "M%.1f %.1fH%.1f", cross_scale.start,
                                         position, cross_scale.end),
                     "#dddddd", 1, 0);
    }
}

/* The shapes distinguish the series in monochrome print. */
static const char *format_symbol(Arena *arena, iolens_chart_kind kind, size_t style, double x,
                                 double y) {
    static const char *const SHAPES[] = {"m-2.7 0a2.7 2.7 0 1 0 5.4 0a2.7 2.7 0 1 0-5.4 0",
                                         "m-2.4-2.4h4.8v4.8h-4.8z", "m0-3.2 3 5.4h-6z",
                                         "m0-3.4 3.4 3.4-3.4 3.4-3.4-3.4z", "m0 3.2 3-5.4h-6z"};
    return arena_format(arena, "M%.1f %.1f%s", x, y,
                        kind == IOLENS_CHART_RECTANGLES ? "m-5-5h10v10h-10z"
                                                        : SHAPES[style % IOLENS_COUNT(SHAPES)]);
}

static void add_shapes(Canvas *canvas, const char *outline, size_t style) {
    bool is_hollow = style >= COLOR_COUNT && style < IOLENS_STYLE_COUNT;
    add_path(canvas, outline, get_style_color(style), is_hollow ? 1.1 : 0.4,
             is_hollow ? 0.25 : 0.9);
}

static void draw_series(Canvas *canvas, iolens_chart_kind kind, const Series *series) {
    Arena *arena = canvas->arena;
    StringList shapes = {}, line = {};
    for (const iolens_mark *mark = series->marks.items;
         mark < series->marks.items + series->marks.count; mark++) {
        if (!is_drawn(mark))
            continue;
        double x = to_pixels(canvas->x, mark->x), y = to_pixels(canvas->y, mark->y);
        PUSH(arena, shapes,
             kind == IOLENS_CHART_RECTANGLES ? arena_format(arena, "M%.1f %.1fH%.1fV%.1fH%.1fz", x,
                                                            y, to_pixels(canvas->x, mark->x_end),
                                                            to_pixels(canvas->y, mark->y_end), x)
                                             : format_symbol(arena, kind, series->style, x, y));
        if (kind == IOLENS_CHART_LINES)
            PUSH(arena, line,
                 arena_format(arena, "%c%.1f %.1f", line.count && is_drawn(mark - 1) ? 'L' : 'M', x,
                              y));
    }
    if (line.count)
        add_path(canvas, string_join(arena, line, ""), get_style_color(series->style), 1.5, 0);
    add_shapes(canvas, string_join(arena, shapes, ""), series->style);
}

/* Returns the y coordinate of its lower edge. */
static double draw_legend(Canvas *canvas, const Chart *chart, double y) {
    double x = 10, width = 0;
    bool has_entries = false;
    for (size_t i = 0; i < chart->series.count; i++)
        if (chart->series.items[i].name)
            width = fmax(width, 30 + estimate_text_width(chart->series.items[i].name));
    for (const Series *series = chart->series.items;
         series < chart->series.items + chart->series.count; series++) {
        if (!series->name)
            continue;
        const char *name = string_truncate(canvas->arena, series->name, MAX_LEGEND_LENGTH);

        if (has_entries && x + width > WIDTH) {
            x = 10;
            y += LINE_HEIGHT;
        }
        add_shapes(canvas, format_symbol(canvas->arena, chart->kind, series->style, x, y - 4),
                   series->style);
        add_text(canvas, x + 10, y, "start", name, false);
        x += width;
        has_entries = true;
    }
    return has_entries ? y + LINE_HEIGHT / 2.0 : y - LINE_HEIGHT / 2.0;
}

json_t *encode_chart(Arena *arena, const Chart *chart) {
    Canvas canvas = {arena, json_array(), json_array(), choose_scale(chart, &chart->x),
                     choose_scale(chart, &chart->y)};
    size_t row_count = chart->y.categories.count;
    double row_height = chart->series.count > 1 && chart->series.items[0].name ? 30 : 20;
    double bottom = TOP_MARGIN + (row_count ? (double)row_count * row_height
                                  : chart->kind == IOLENS_CHART_POINTS ? 300
                                                                       : 220);
    canvas.x.start = row_count ? 14 + get_max_label_width(arena, chart->y.categories) : 72;
    canvas.x.end = WIDTH - 24;
    canvas.y.start = row_count ? TOP_MARGIN : bottom;
    canvas.y.end = row_count ? bottom : TOP_MARGIN;
    draw_ticks(&canvas, &chart->x, true);
    draw_ticks(&canvas, &chart->y, false);
    add_text(&canvas, (canvas.x.start + canvas.x.end) / 2, bottom + 2 * LINE_HEIGHT, "middle",
             chart->x.label, false);
    add_text(&canvas, 13, (TOP_MARGIN + bottom) / 2, "middle", chart->y.label, true);
    for (size_t i = 0; i < chart->series.count; i++)
        draw_series(&canvas, chart->kind, &chart->series.items[i]);
    double height = draw_legend(&canvas, chart, bottom + 3 * LINE_HEIGHT + 4);
    const char *title = string_truncate(arena, chart->title, 76);
    return json_pack("{so sf si sf so so}", "title", string_to_json(title), "title_size",
                     choose_title_size(title), "width", WIDTH, "height", ceil(height), "paths",
                     canvas.paths, "texts", canvas.texts);
}
