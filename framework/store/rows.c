#include "store/rows.h"

#include "common/try.h"

#include <math.h>
#include <string.h>

/* Each non-empty cell is preceded by the tag 2 * (column index + 1), plus 1 for a string. The tag 0
 * ends the row. */
static void write_table(WireWriter *out, const Table *table, size_t declared_count) {
    const Column *columns = table->columns.items;
    wire_put_varint(out, table->columns.count - declared_count);
    for (size_t i = declared_count; i < table->columns.count; i++) {
        wire_put_string(out, columns[i].name);
        wire_put_varint(out, columns[i].type);
        wire_put_varint(out, columns[i].role);
        wire_put_string(out, columns[i].unit);
        wire_put_string(out, columns[i].meaning);
    }
    wire_put_varint(out, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < table->columns.count; i++) {
            const char *string = columns[i].strings ? columns[i].strings[row] : nullptr;
            double number = columns[i].strings ? NAN : column_get_number(&columns[i], row);
            if (!string && (columns[i].type == IOLENS_CELL_SPARSE ? number == 0 : isnan(number)))
                continue;
            wire_put_varint(out, 2 * (i + 1) + (string != nullptr));
            string ? wire_put_string(out, string) : wire_put_real(out, number);
        }
        wire_put_varint(out, 0);
    }
}

void rows_write(WireWriter *out, const TableBuilder *builder, size_t declared_count) {
    const DeferredState *deferred = builder->input->deferred;
    wire_put_string(out, builder->left_out_reason);
    wire_put_varint(out, deferred != nullptr);
    if (deferred) {
        wire_put_string(out, deferred->key);
        wire_put_real(out, deferred->start);
        wire_put_real(out, deferred->end);
        wire_put_bytes(out, deferred->state);
    }
    write_table(out, &builder->table, declared_count);
    wire_put_varint(out, builder->extras.count);
    for (size_t i = 0; i < builder->extras.count; i++) {
        wire_put_string(out, builder->extras.items[i]->name);
        write_table(out, &builder->extras.items[i]->table, 0);
    }
}

/* Sets `indexes` to the index in `table` of each column. Those of declared->names stay SIZE_MAX,
 * because their type is known only from their first cell. For format 1 that list may be too long,
 * so it is cut before the first column that is written with its name. */
static iolens_status replay_columns(iolens_host *host, WireReader *in, DeclaredColumns *declared,
                                    iolens_table *table, size_t **indexes, size_t *count) {
    size_t named_count = wire_get_count(in);
    ALLOCATE(host, *indexes, declared->count + named_count);
    for (size_t i = 0; i < named_count; i++) {
        iolens_column column = {.name = wire_get_string(in)};
        column.type = (iolens_cell_type)wire_get_varint(in);
        column.role = (iolens_role)wire_get_varint(in);
        column.unit = wire_get_string(in);
        column.meaning = wire_get_string(in);
        for (size_t j = 0; i == 0 && declared->names && column.name && j < declared->count; j++)
            declared->count = strcmp(declared->names[j], column.name) == 0 ? j : declared->count;
        (*indexes)[declared->count + i] = table->column(table, &column);
    }
    for (size_t i = 0; i < declared->count; i++)
        (*indexes)[i] = declared->names ? SIZE_MAX : i;
    *count = declared->count + named_count;
    return IOLENS_OK;
}

static iolens_status replay_table(iolens_host *host, WireReader *in, DeclaredColumns declared,
                                  iolens_table *table) {
    size_t *indexes, count;
    TRY(replay_columns(host, in, &declared, table, &indexes, &count));
    for (size_t remaining_rows = wire_get_count(in); remaining_rows > 0; remaining_rows--) {
        table->add_row(table);
        for (uint64_t tag; (tag = wire_get_varint(in));) {
            size_t index = tag / 2 - 1;
            if (declared.names && index < declared.count && indexes[index] == SIZE_MAX)
                indexes[index] = table->column(
                    table, &(iolens_column){declared.names[index],
                                            tag % 2 ? IOLENS_CELL_TEXT : IOLENS_CELL_NUMBER,
                                            .role = IOLENS_ROLE_IDENTITY});
            size_t column = index < count ? indexes[index] : SIZE_MAX;
            if (tag % 2)
                table->set_text(table, column, wire_get_string(in));
            else
                table->set_number(table, column, wire_get_real(in));
        }
    }
    return IOLENS_OK;
}

bool rows_are_deferred(WireReader in) {
    wire_get_string(&in);
    return wire_get_varint(&in);
}

iolens_status rows_replay(iolens_host *host, WireReader *in, DeclaredColumns declared,
                          iolens_table *table) {
    const char *left_out_reason = wire_get_string(in);
    if (left_out_reason)
        table->leave_out(table, left_out_reason);
    if (wire_get_varint(in)) {
        const char *key = wire_get_string(in);
        double start = wire_get_real(in), end = wire_get_real(in);
        table->defer(table, key, start, end, wire_get_bytes(in));
    }
    TRY(replay_table(host, in, declared, table));
    for (size_t extra_count = wire_get_count(in); extra_count > 0 && !in->failed; extra_count--) {
        iolens_table *extra = table->extra(table, wire_get_string(in));
        in->failed |= !extra;
        if (extra)
            TRY(replay_table(host, in, (DeclaredColumns){}, extra));
    }
    return in->failed ? host->fail(host, IOLENS_REFUSED, "its rows in the store are damaged")
                      : IOLENS_OK;
}
