#include "schema/scalar.h"

#include "kernels/value/values.h"

static const struct {
    const char *name;
    size_t size;
} types[TYPE_COUNT] = {
    [TYPE_BOOL] = {"bool", 1},
    [TYPE_U8] = {"u8", 1},
    [TYPE_U16] = {"u16", 2},
    [TYPE_U32] = {"u32", 4},
    [TYPE_U64] = {"u64", 8},
    [TYPE_I8] = {"i8", 1},
    [TYPE_I16] = {"i16", 2},
    [TYPE_I32] = {"i32", 4},
    [TYPE_I64] = {"i64", 8},
    [TYPE_F16] = {"f16", 2},
    [TYPE_BF16] = {"bf16", 2},
    [TYPE_F32] = {"f32", 4},
    [TYPE_F64] = {"f64", 8},
    [TYPE_CHAR] = {"char", 1},
    [TYPE_STRING] = {"string", sizeof(STRING)},
    [TYPE_NUMBER] = {"number", sizeof(NUMBER)},
};

static bool text_equals(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && memcmp(name, text, length) == 0;
}

const char *unit_name(TimeUnit unit)
{
    static const char *const names[UNIT_COUNT] = {
        [UNIT_NONE] = "", [UNIT_D] = "d", [UNIT_S] = "s", [UNIT_MS] = "ms", [UNIT_US] = "us", [UNIT_NS] = "ns",
    };
    return names[unit];
}

bool unit_from_name(const char *name, size_t length, TimeUnit *unit)
{
    for (TimeUnit candidate = UNIT_D; candidate < UNIT_COUNT; candidate++) {
        if (text_equals(name, length, unit_name(candidate))) {
            *unit = candidate;
            return true;
        }
    }
    return false;
}

const char *type_name(ScalarType type)
{
    return types[type].name;
}

size_t type_size(ScalarType type)
{
    return types[type].size;
}

bool type_from_name(const char *name, size_t length, ScalarType *type)
{
    for (ScalarType candidate = 0; candidate < TYPE_NUMBER; candidate++) {
        if (text_equals(name, length, types[candidate].name)) {
            *type = candidate;
            return true;
        }
    }
    return false;
}
