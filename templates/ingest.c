/* An ingest plugin for iolens. The template turns each file into one row: its size, and the
 * fractions of its bytes that are zero or printable. Put your parser in read_input. iolens/plugin.h
 * documents every field and the optional callbacks. */
#include <iolens/plugin.h>

enum { BLOCK_SIZE = 1 << 16 };

static const iolens_option OPTIONS[] = {
    {"min_bytes", IOLENS_OPTION_INTEGER, "1", "Exclude smaller files", .min = 1, .max = 1e15},
};

/* `meaning` tells the host how to interpret a column; for example, paths are omitted from
 * reports. */
enum { LOG, BYTES, ZERO_SHARE, TEXT_SHARE };
static const iolens_column COLUMNS[] = {
    [LOG] = {"log", IOLENS_CELL_TEXT, IOLENS_ROLE_IDENTITY, .meaning = IOLENS_MEANS_PATH},
    [BYTES] = {"bytes", IOLENS_CELL_NUMBER, IOLENS_ROLE_FEATURE, .unit = "B"},
    [ZERO_SHARE] = {"zeroShare", IOLENS_CELL_NUMBER, .role = IOLENS_ROLE_FEATURE},
    [TEXT_SHARE] = {"textShare", IOLENS_CELL_NUMBER, .role = IOLENS_ROLE_FEATURE},
};

/* Adds one input's rows. The host finds the files, opens archives, and calls this from many
 * threads. To skip a file in another format, return host->fail(host, IOLENS_REFUSED, "reason"). */
static iolens_status read_input(iolens_host *host, const iolens_input *input, iolens_table *table) {
    if (input->length < (uint64_t)host->integer(host, "min_bytes")) {
        table->leave_out(table, "the file is smaller than min_bytes");
        return IOLENS_OK;
    }
    /* The host frees this when the function returns. */
    unsigned char *block = host->alloc(host, BLOCK_SIZE, 1);
    if (!block)
        return IOLENS_NO_MEMORY;
    double zero_count = 0, printable_count = 0;
    for (uint64_t offset = 0; offset < input->length; offset += BLOCK_SIZE) {
        if (host->cancelled(host))
            return IOLENS_CANCELLED;
        size_t block_length =
            input->length - offset < BLOCK_SIZE ? (size_t)(input->length - offset) : BLOCK_SIZE;
        iolens_status status = input->read(input, host, offset, block, block_length);
        if (status != IOLENS_OK)
            return status;
        for (size_t i = 0; i < block_length; i++) {
            zero_count += block[i] == 0;
            printable_count += block[i] >= ' ' && block[i] <= '~';
        }
    }
    table->add_row(table);
    table->set_text(table, LOG, input->name);
    table->set_number(table, BYTES, (double)input->length);
    table->set_number(table, ZERO_SHARE, zero_count / (double)input->length);
    table->set_number(table, TEXT_SHARE, printable_count / (double)input->length);
    return IOLENS_OK;
}

static const iolens_ingest_vtable VTABLE = {sizeof VTABLE, .read = read_input, .columns = COLUMNS,
                                            .column_count = IOLENS_COUNT(COLUMNS)};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_INGEST,
    .name = "my_method",
    .version = "0.1",
    .summary = "Size and byte statistics of any file",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
