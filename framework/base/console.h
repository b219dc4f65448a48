/* Log messages and one status line on stderr. Thread-safe. */
#ifndef IOLENS_BASE_CONSOLE_H
#define IOLENS_BASE_CONSOLE_H

#include <iolens/plugin.h>

/* The exit status of a command. A function that returns a failure has logged its cause. */
typedef enum { EXIT_CODE_SUCCESS, EXIT_CODE_FAILURE, EXIT_CODE_USAGE } ExitCode;

/* Writes one line with the prefix "iolens: " and control characters escaped. */
void log_message(const char *format, ...) IOLENS_PRINTF(1);

void console_set_muted(bool muted);

bool console_is_terminal(void);
/* Replaces the status line; "" erases it. Call only if console_is_terminal(). */
void console_set_status(const char *line);

#endif
