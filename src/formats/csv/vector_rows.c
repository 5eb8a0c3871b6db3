#include "formats/csv/rows.h"

bool csv_join_rows_with_vectors(const CsvWriter *writer, RowTile *tile, Buffer *buffer, Error *err)
{
    return join_rows(writer, tile, buffer, err);
}
