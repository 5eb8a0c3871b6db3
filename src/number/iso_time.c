/* The parsers are flattened, so that the cursor stays in registers and each count of digits is a constant. */
#include "number/iso_time.h"

#include "kernels/text/parse_time.h"
#include "kernels/text/print_time.h"

__attribute__((flatten)) ParseResult parse_iso_time(const char *text, size_t length, NUMBER *seconds)
{
    return time_from_text(text, length, seconds);
}

__attribute__((flatten)) ParseResult parse_timestamp(const char *text, size_t length, TimeUnit unit, void *count)
{
    return timestamp_from_text(text, length, unit, count);
}

char *print_time(char *out, NUMBER seconds)
{
    return time_to_text(out, seconds);
}

char *print_timestamp(char *out, I64 count, TimeUnit unit)
{
    return timestamp_to_text(out, count, unit);
}

ValueText time_text(NUMBER seconds)
{
    ValueText printed;
    *print_time(printed.text, seconds) = '\0';
    return printed;
}
