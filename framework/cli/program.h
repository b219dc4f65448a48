#ifndef IOLENS_CLI_PROGRAM_H
#define IOLENS_CLI_PROGRAM_H

/* Runs the command in `argv` and returns the exit code. Crash reports use `process_name`. */
int run_program(const char *process_name, int argc, char **argv);

#endif
