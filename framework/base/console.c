#include "base/console.h"

#include "base/string_utils.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool is_status_visible; /* Guarded by the lock of stderr. */

static void erase_status(void) {
    if (is_status_visible)
        fputs("\r\033[K", stderr);
    is_status_visible = false;
}

static bool is_muted;

void console_set_muted(bool muted) {
    is_muted = muted;
}

void log_message(const char *format, ...) {
    if (is_muted)
        return;
    Arena arena = {};
    va_list arguments;
    va_start(arguments, format);
    const char *message = string_escape(&arena, arena_vformat(&arena, format, arguments));
    va_end(arguments);
    flockfile(stderr);
    erase_status();
    fprintf(stderr, "iolens: %s\n", message);
    funlockfile(stderr);
    arena_free(&arena);
}

bool console_is_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && string_equals(terminal, "dumb"));
}

void console_set_status(const char *line) {
    struct winsize window = {};
    int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    flockfile(stderr);
    erase_status();
    fprintf(stderr, "%.*s", width - 1, line);
    is_status_visible = *line != '\0';
    funlockfile(stderr);
}
