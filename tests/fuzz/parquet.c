/* Parquet files. */
#include "columnar.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_columnar("parquet", data, size);
    return 0;
}
