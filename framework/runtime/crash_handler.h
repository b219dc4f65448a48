/* A fatal-signal handler that names the running plugin, for processes without crash isolation. */
#ifndef IOLENS_RUNTIME_CRASH_HANDLER_H
#define IOLENS_RUNTIME_CRASH_HANDLER_H

/* `process_name` starts the crash message and is not copied; NULL disables the message. */
void install_crash_handler(const char *process_name);

/* Sets the plugin that this thread is executing, or NULL, and returns the previous value. */
const char *set_current_plugin(const char *plugin_name);

#endif
