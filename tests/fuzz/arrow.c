/* Arrow files and streams. */
#include "columnar.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_columnar("arrow", data, size);
    return 0;
}
