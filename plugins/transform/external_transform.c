/* Transform that runs an external command: once to fit, and once for each batch of rows. */
#include "common/try.h"
#include "external/protocol.h"

#include <errno.h>
#include <iolens/transform.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_FIT_OUTPUT_BYTES = 64 << 20, VARIABLE_BUFFER_SIZE = 64 };

static const iolens_option OPTIONS[] = {
    EXTERNAL_COMMON_OPTIONS,
    {"set_aside", IOLENS_OPTION_TEXT, "",
     .help = "Names the class of the rows for which the command prints nan"},
};

static iolens_status copy_to_rows(iolens_host *host, const iolens_features *features,
                                  iolens_matrix *matrix) {
    size_t column_count = features->column_count;
    const char **names;
    double *values;
    ALLOCATE(host, names, column_count);
    ALLOCATE(host, values, features->row_count * column_count);
    for (size_t i = 0; i < column_count; i++) {
        names[i] = features->columns[i]->name;
        for (size_t row = 0; row < features->row_count; row++)
            values[row * column_count + i] = features->columns[i]->values[row];
    }
    *matrix =
        (iolens_matrix){sizeof *matrix, features->row_count, column_count, names, .values = values};
    return IOLENS_OK;
}

/* Parses one CSV field in place, and advances `*line` to the next, or to NULL after the last. */
static const char *take_field(char **line) {
    char *field = *line, *source = field, *destination = field;
    for (bool is_quoted = false; *source && (is_quoted || *source != ','); source++) {
        if (*source != '"')
            *destination++ = *source;
        else if (is_quoted && source[1] == '"')
            *destination++ = *source++;
        else
            is_quoted = !is_quoted;
    }
    *line = *source ? source + 1 : nullptr;
    *destination = '\0';
    return field;
}

static iolens_status fit_transform(iolens_host *host, iolens_transform_fit *fit) {
    iolens_matrix matrix;
    char *header;
    TRY(copy_to_rows(host, fit->features, &matrix));
    TRY(capture_external_output(host,
                                &(ExternalRequest){&matrix, .variables = {"IOLENS_ACTION=fit"}},
                                MAX_FIT_OUTPUT_BYTES, &header));
    const char *line_end = strchr(header, '\n'), *state = line_end ? line_end + 1 : "";
    fit->keep_state(fit, state, strlen(state));
    header[strcspn(header, "\r\n")] = '\0';
    if (!*header)
        return host->fail(host, IOLENS_FAILED,
                          "with IOLENS_ACTION=fit, %s must first print the output columns' names",
                          host->text_list(host, "command")[0]);
    bool *is_replaced;
    ALLOCATE(host, is_replaced, matrix.columns);
    while (header) {
        const char *name = take_field(&header);
        fit->add_output(fit, name, nullptr, nullptr);
        for (size_t i = 0; i < matrix.columns; i++)
            is_replaced[i] |= strcmp(matrix.names[i], name) == 0;
    }
    for (size_t i = 0; i < matrix.columns; i++)
        if (!is_replaced[i])
            fit->drop_column(fit, i, "not among the command's outputs");
    fit->set_aside_name = host->text(host, "set_aside");
    return IOLENS_OK;
}

/* The state is an in-memory file, which the command opens through /proc. */
static iolens_status run_with_state(iolens_host *host, iolens_state state, ExternalRequest request,
                                    double *values) {
    int state_fd = memfd_create("iolens-state", MFD_CLOEXEC);
    char variable[VARIABLE_BUFFER_SIZE];
    snprintf(variable, sizeof variable, "IOLENS_STATE=/proc/%d/fd/%d", getpid(), state_fd);
    request.variables[1] = variable;
    iolens_status status =
        state_fd >= 0 && write(state_fd, state.bytes, state.length) == (ssize_t)state.length
            ? run_external_command(host, &request, values)
            : host->fail(host, IOLENS_FAILED, "cannot write the state file: %s", strerror(errno));
    if (state_fd >= 0)
        close(state_fd);
    return status;
}

static iolens_status apply_transform(iolens_host *host, iolens_state state,
                                     const iolens_features *features,
                                     iolens_transform_output *output) {
    iolens_matrix matrix;
    ExternalRequest request = {&matrix, .output_description = "value per row and output column",
                               .output_count = features->row_count * output->column_count,
                               .variables = {"IOLENS_ACTION=apply"}};
    double *values;
    ALLOCATE(host, values, request.output_count);
    TRY(copy_to_rows(host, features, &matrix));
    TRY(run_with_state(host, state, request, values));
    for (size_t row = 0; row < features->row_count; row++) {
        for (size_t i = 0; i < output->column_count; i++) {
            output->columns[i][row] = values[row * output->column_count + i];
            if (output->is_set_aside && isnan(output->columns[i][row]))
                output->is_set_aside[row] = true;
        }
    }
    return IOLENS_OK;
}

static const iolens_transform_vtable VTABLE = {sizeof VTABLE, fit_transform, apply_transform};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_TRANSFORM,
    .name = "external",
    .version = "1.0",
    .summary = "Features from a command, such as a Python or R script",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
    .check = check_external_options,
};
