// number_check GROUP...: checks number/ and half.h against the C and C++ libraries and against stated answers.
// SWEEP=N makes the random groups N times longer.
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <vector>

extern "C" {
#include "kernels/value/half.h"
#include "number/iso_time.h"
#include "number/number_text.h"
}

namespace
{

using std::string;
using std::to_string;

std::mt19937_64 random_bits;
long rounds = 30000;
long failures = 0;

const char *const ERROR_NAMES[] = {"", "syntax", "fraction", "range"};

int random_below(int limit)
{
    return int(random_bits() % limit);
}

// Every length is equally likely.
U64 random_integer()
{
    U64 bits = random_bits();
    return bits >> random_below(64);
}

void expect(const string &subject, const string &got, const string &wanted)
{
    if (got != wanted && ++failures <= 20)
        std::printf("%.900s: got %.500s, wanted %.500s\n", subject.c_str(), got.c_str(), wanted.c_str());
}

template <class... Format> string chars(Format... format)
{
    char text[1500];
    return {text, std::to_chars(text, text + sizeof text, format...).ptr};
}

string hex(U64 bits)
{
    return "0x" + chars(bits, 16);
}

// Buffers have their exact size and values lie at odd addresses, so that the sanitizers see any liberty taken.
ParseResult parse(ScalarType type, const string &text, void *value)
{
    std::vector<char> bare(text.begin(), text.end()), odd(1 + type_size(type));
    ParseResult result = parse_value(type, bare.data(), bare.size(), &odd[1]);
    std::memcpy(value, &odd[1], type_size(type));
    return result;
}

string print(ScalarType type, const void *value, int decimals = -1)
{
    std::vector<char> text(decimals < 0 ? VALUE_TEXT_MAX : FIXED_TEXT_MAX), odd(1 + type_size(type));
    std::memcpy(&odd[1], value, type_size(type));
    char *out = text.data();
    return {out, decimals < 0 ? print_value(out, type, &odd[1]) : print_fixed(out, type, &odd[1], decimals)};
}

// The text read and printed again, or the name of the error.
string reprint(ScalarType type, const string &text, int decimals = -1)
{
    NUMBER value{};
    ParseResult result = parse(type, text, &value);
    return result == PARSE_OK ? print(type, &value, decimals) : ERROR_NAMES[result];
}

using Cases = std::initializer_list<std::pair<string, string>>;

void expect_reprints(ScalarType type, Cases cases, int decimals = -1)
{
    for (const auto &[text, wanted] : cases)
        expect(type_name(type) + (" " + text), reprint(type, text, decimals), wanted);
}

void expect_bits(ScalarType type, const string &text, U64 wanted, bool overflows)
{
    U64 bits = 0;
    ParseResult result = parse(type, text, &bits);
    if (bits != wanted || result != (overflows ? PARSE_RANGE : PARSE_OK))
        expect(type_name(type) + (" " + text), hex(bits) + " with result " + to_string(result), hex(wanted));
}

void expect_as_strtod(const string &text)
{
    F64 wide = std::strtod(text.c_str(), nullptr);
    F32 narrow = std::strtof(text.c_str(), nullptr);
    expect_bits(TYPE_F64, text, f64_bits(wide), std::isinf(wide));
    expect_bits(TYPE_F32, text, f32_bits(narrow), std::isinf(narrow));
}

// Lays out a library's "1.25e+02" by seam's rule.
string laid_out(const string &scientific)
{
    if (scientific[0] == '-')
        return "-" + laid_out(scientific.substr(1));
    size_t mark = scientific.find('e');
    int power = std::stoi(scientific.substr(mark + 1));
    string digits = scientific.substr(0, mark);
    if (power < -6 || power >= 21)
        return digits + (power < 0 ? "e" : "e+") + to_string(power);
    digits.erase(1, 1);
    if (power < 0)
        return "0." + string(-power - 1, '0') + digits;
    size_t whole = power + 1;
    return whole < digits.size() ? digits.insert(whole, ".") : digits.append(whole - digits.size(), '0');
}

// The midpoint from the float `below` to the next, written in full, then nudged both ways by a far digit.
void expect_midpoint(ScalarType type, long double midpoint, U64 below, U64 infinity)
{
    string text = chars(midpoint, std::chars_format::scientific, type == TYPE_F64 ? 780 : 120);
    string power = text.substr(text.find('e')), digits = text.substr(0, text.find('e'));
    digits.erase(digits.find_last_not_of('0') + 1);
    string lowered = digits;
    lowered[lowered.find_last_not_of('.')]--;
    size_t gap = random_below(30) + (digits.size() < 18 ? 18 - digits.size() : 0); // keeps the nudge within one float
    U64 even = below + below % 2;
    expect_bits(type, digits + power, even, even == infinity);
    expect_bits(type, digits + string(gap, '0') + "1" + power, below + 1, below + 1 == infinity);
    expect_bits(type, lowered + string(gap + 1, '9') + power, below, false);
}

void check_syntax()
{
    for (int type : {TYPE_BOOL, TYPE_U8, TYPE_I64, TYPE_F16, TYPE_F32, TYPE_F64, TYPE_NUMBER})
        for (const char *text :
             {"",   "-",  "+",   ".",    "-.",   "e5",    ".e5", "1e",      "1e+",       "1e1.0",  "--1",  "1-",
              " 1", "1 ", "1,5", "1..2", "0x10", "1_000", "in",  "infinit", "infinityy", "nan(1)", ".nan", "tru"})
            expect_reprints(ScalarType(type), {{text, "syntax"}});
    expect_reprints(TYPE_F64, {{"008", "8"}, {"+5", "5"}, {".5", "0.5"}, {"5.", "5"}, {"1E+3", "1000"}, {"-0", "-0"}});
    expect_reprints(TYPE_BF16, {{"NaN", "nan"}, {"-nan", "nan"}, {"+INF", "inf"}, {"-Infinity", "-inf"}});

    // Any byte at any place of any length: a number just when strtod takes all of it.
    for (size_t length = 1; length <= 24; length++)
        for (size_t place = 0; place < length; place++)
            for (int byte = 0; byte < 256; byte++) {
                string text(length, '1');
                if (byte % 2 || random_below(2))
                    text[random_below(int(length))] = ".1"[random_below(2)];
                text[place] = char(byte);
                char *end = nullptr;
                F64 value = std::strtod(text.c_str(), &end);
                if (end == text.c_str() + length && byte > ' ')
                    expect_bits(TYPE_F64, text, f64_bits(value), std::isinf(value));
                else
                    expect_reprints(TYPE_F64, {{text, "syntax"}});
            }
}

template <class Integer> void check_integer_type(ScalarType type)
{
    using Limits = std::numeric_limits<Integer>;
    auto check = [type](I128 value) {
        U128 magnitude = value < 0 ? -value : value;
        string sign = value < 0 ? "-" : "";
        string digits = (magnitude > 9 ? to_string(U64(magnitude / 10)) : "") + to_string(int(magnitude % 10));
        string text = sign + digits, zeros(random_below(25), '0');
        string wanted = value >= Limits::min() && value <= Limits::max() ? text : "range";
        expect_reprints(type, {{text, wanted},
                               {sign + zeros + digits + "." + zeros, wanted},
                               {text + zeros + "e-" + to_string(zeros.size()), wanted},
                               {sign + "." + digits + "e" + to_string(digits.size()), wanted},
                               {text + "." + zeros + "1", "fraction"}});
    };
    for (int step = -11; step <= 11; step++) {
        check(I128(Limits::min()) + step);
        check(I128(Limits::max()) + step);
        for (I128 power = 1; power < I128(1) << 67; power *= 10)
            check(power + step);
    }
    for (long i = 0; i < rounds / 10; i++)
        check(random_below(2) ? I128(random_integer()) : -I128(random_integer()));
    expect_reprints(type, {{"-0", "0"}, {"0e999", "0"}, {"1e20", "range"}, {"1e-30", "fraction"}});
    expect_reprints(type, {{"nan", "fraction"}, {"-inf", "fraction"}, {"true", "syntax"}});
}

void check_integers()
{
    check_integer_type<U8>(TYPE_U8);
    check_integer_type<U16>(TYPE_U16);
    check_integer_type<U32>(TYPE_U32);
    check_integer_type<U64>(TYPE_U64);
    check_integer_type<I8>(TYPE_I8);
    check_integer_type<I16>(TYPE_I16);
    check_integer_type<I32>(TYPE_I32);
    check_integer_type<I64>(TYPE_I64);
    expect_reprints(TYPE_BOOL, {{"0", "0"}, {"1", "1"}, {"TRUE", "1"}, {"False", "0"}, {"2", "range"}});
    U8 byte = 0x80;
    expect("bool 0x80", print(TYPE_BOOL, &byte), "1");
}

void expect_number(const string &text, U64 bits, U64 tag)
{
    NUMBER number{};
    parse(TYPE_NUMBER, text, &number);
    expect(text, hex(number.bits) + " tag " + to_string(number.tag), hex(bits) + " tag " + to_string(tag));
}

void check_untyped()
{
    expect_number("12.80", 1280, 2);
    expect_number("-0.0", 0, 1);
    expect_number("0.1000000000000000000", 100000000000000000, 18);
    expect_number("-9223372036854775808", U64(1) << 63, 0);
    expect_number("-922337203685477580.8", U64(1) << 63, 1);
    expect_number("922337203685477581.0", 922337203685477581, 0);
    expect_number("9223372036854775808", U64(1) << 63, NUMBER_UNSIGNED);
    expect_number("10000000000000000000", 10000000000000000000U, NUMBER_UNSIGNED);
    expect_number("18446744073709551615.000", UINT64_MAX, NUMBER_UNSIGNED);
    for (const char *text : {"1e3", "1e0", "inf", "18446744073709551616", "20000000000000000000", "1e999",
                             "-9223372036854775809", "922337203685477580.8", "0.0000000000000000001"})
        expect_number(text, f64_bits(std::strtod(text, nullptr)), NUMBER_FLOAT);
    expect_reprints(TYPE_NUMBER, {{"1e999", "range"}, {"1e21", "1e+21"}, {"-0", "0"}, {"100.00", "100"}});
    expect_reprints(TYPE_NUMBER, {{"18446744073709551615", "18446744073709551615"}});

    for (long i = 0; i < rounds; i++) {
        size_t places = random_below(NUMBER_MAX_DECIMALS + 1);
        U64 magnitude = random_integer() / 2;
        bool negative = magnitude && random_below(2);
        string text = to_string(magnitude);
        text.insert(0, text.size() <= places ? places + 1 - text.size() : 0, '0');
        text.insert(text.size() - places, ".").insert(0, negative ? "-" : "");
        string trimmed = text.substr(0, text.find_last_not_of('0') + 1);
        if (trimmed.back() == '.')
            trimmed.pop_back();
        expect_number(text, negative ? -magnitude : magnitude, places);
        expect_reprints(TYPE_NUMBER, {{text, trimmed}, {text + string(random_below(25), '0'), trimmed}});
    }
}

string random_decimal()
{
    string text(1 + random_below(random_below(4) ? 20 : 45), "09"[random_below(2)]);
    for (int i = random_below(2 * int(text.size())); i >= 0; i--)
        text.at(i % text.size()) = char('0' + random_below(10));
    if (random_below(4))
        text.insert(random_below(int(text.size()) + 1), ".");
    int reach = random_below(2) ? 60 : 370;
    if (random_below(3))
        text += "e" + to_string(random_below(2 * reach) - reach);
    return random_below(2) ? text : "-" + text;
}

// For the float with these bits: its shortest text, the way back, and the midpoint to the next float.
template <class Float> void check_float(ScalarType type, U64 bits, bool with_midpoint)
{
    using Limits = std::numeric_limits<Float>;
    Float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    if (!std::isfinite(value))
        return;
    string text = print(type, &value);
    expect(hex(bits), text, laid_out(chars(value, std::chars_format::scientific)));
    expect_bits(type, text, bits, false);
    if (!with_midpoint || std::signbit(value))
        return;
    bool last = value == Limits::max();
    long double gap = std::fabs(std::nextafter(value, last ? 0 : Limits::infinity()) - value);
    if (std::numeric_limits<long double>::digits > Limits::digits)
        expect_midpoint(type, value + gap / 2, bits, last ? bits + 1 : UINT64_MAX);
    expect_as_strtod(chars(value + gap / 2, std::chars_format::scientific, 15 + random_below(10)));
}

template <class Float> void check_float_type(ScalarType type)
{
    const int fraction_bits = std::numeric_limits<Float>::digits - 1;
    const U64 exponents = 2 * std::numeric_limits<Float>::max_exponent;
    for (U64 bits = 0; bits < 1000; bits++)
        check_float<Float>(type, bits, bits < 10);
    for (U64 exponent = 1; exponent < exponents; exponent++)
        for (int step = -1; step <= 1; step++)
            check_float<Float>(type, (exponent << fraction_bits) + step, true);
    for (long i = 0; i < rounds; i++) {
        check_float<Float>(type, random_bits() >> (64 - 8 * sizeof(Float)), i % 8 == 0);
        string text = random_decimal();
        U64 bits = 0;
        parse(type, text, &bits);
        expect_as_strtod(text);
        check_float<Float>(type, bits, i % 8 == 0);
    }
}

void check_floats()
{
    check_float_type<F32>(TYPE_F32);
    check_float_type<F64>(TYPE_F64);
    expect_reprints(TYPE_F64, {{"1e-6", "0.000001"}, {"15e-8", "1.5e-7"}, {"1e21", "1e+21"}, {"1e23", "1e+23"}});
    expect_reprints(TYPE_F64, {{"1e20", "100000000000000000000"}, {"4e-324", "5e-324"}, {"-1e-400", "-0"}});
    expect_reprints(TYPE_F16, {{"65504", "65500"}, {"70000", "range"}, {"0.1", "0.1"}});
}

struct HalfType {
    ScalarType type;
    int fraction_bits, least_exponent;
    U16 infinity;
    F32 (*widen)(U16);
    U16 (*narrow)(F32);

    // From the definition. Infinity counts as the power of two it would have been.
    double value(int bits) const
    {
        int field = bits >> fraction_bits, unit = 1 << fraction_bits;
        return field ? std::ldexp(unit + bits % unit, least_exponent + field - 1) : std::ldexp(bits, least_exponent);
    }

    double midpoint(int below) const
    {
        return (value(below) + value(below + 1)) / 2;
    }

    // By trial: at each length the closest decimal, then the one on either side of it.
    string shortest(int bits) const
    {
        double low = midpoint(bits - 1), high = midpoint(bits);
        for (int places = 0;; places++) {
            string closest = chars(value(bits), std::chars_format::scientific, places);
            size_t mark = closest.find('e');
            long digits = std::stol(closest.substr(0, mark).erase(1, 1));
            string power = "e" + to_string(std::stoi(closest.substr(mark + 1)) - places);
            for (int step : {0, 1, -1}) {
                double tried = std::stod(to_string(digits + step) + power);
                if (bits % 2 ? low < tried && tried < high : low <= tried && tried <= high)
                    return laid_out(chars(tried, std::chars_format::scientific));
            }
        }
    }
};

const HalfType HALF_TYPES[] = {
    {TYPE_F16, 10, -24, 0x7C00, f32_from_f16, f16_from_f32},
    {TYPE_BF16, 7, -133, 0x7F80, f32_from_bf16, bf16_from_f32},
};

void check_half_text()
{
    for (const HalfType &half : HALF_TYPES)
        for (U16 bits = 0; bits < 0x8000; bits++) {
            U16 negated = bits | 0x8000;
            bool finite = bits<half.infinity, nan = bits> half.infinity;
            string text = nan ? "nan" : !finite ? "inf" : bits ? half.shortest(bits) : "0";
            expect(hex(bits), print(half.type, &bits), text);
            expect(hex(negated), print(half.type, &negated), nan ? text : "-" + text);
            if (nan)
                continue;
            expect_bits(half.type, text, bits, false);
            expect_bits(half.type, "-" + text, negated, false);
            if (finite)
                expect_midpoint(half.type, half.midpoint(bits), bits, half.infinity);
        }
}

void check_half_conversions()
{
    for (const HalfType &half : HALF_TYPES) {
        auto narrows = [&half](F32 value, int bits) {
            expect(hex(f32_bits(value)), hex(half.narrow(value)), hex(bits));
            expect(hex(f32_bits(-value)), hex(half.narrow(-value)), hex(bits | 0x8000));
        };
        for (U16 bits = 0; bits <= half.infinity; bits++) {
            F32 value = bits < half.infinity ? F32(half.value(bits)) : INFINITY;
            expect(hex(bits), hex(f32_bits(half.widen(bits))), hex(f32_bits(value)));
            expect(hex(bits), hex(f32_bits(half.widen(bits | 0x8000))), hex(f32_bits(-value)));
            narrows(value, bits);
            if (bits == half.infinity)
                break;
            F32 midpoint = F32(half.midpoint(bits));
            narrows(std::nextafter(midpoint, 0.0F), bits);
            narrows(midpoint, bits + bits % 2);
            narrows(std::nextafter(midpoint, INFINITY), bits + 1);
        }
        narrows(std::numeric_limits<F32>::max(), half.infinity);
        for (int bits = half.infinity + 1; bits < 0x8000; bits++)
            for (int nan : {bits, bits | 0x8000})
                expect(hex(nan), std::isnan(half.widen(nan)) ? "nan" : "a number", "nan");
        for (U32 nan : {0x7F800001U, 0x7FC00000U, 0x7FFFFFFFU, 0xFF800001U, 0xFFFFFFFFU})
            expect(hex(nan), (half.narrow(f32_from_bits(nan)) & 0x7FFF) > half.infinity ? "nan" : "a number", "nan");
    }
}

void expect_as_printf(ScalarType type, const void *value, F64 exact, int decimals)
{
    char text[FIXED_TEXT_MAX];
    std::snprintf(text, sizeof text, "%.*f", decimals, exact);
    bool drop_sign = text[0] == '-' && !std::strpbrk(text, "123456789i");
    expect(chars(exact) + " to " + to_string(decimals), print(type, value, decimals), text + drop_sign);
}

void check_fixed()
{
    for (long i = 0; i < rounds; i++) {
        int decimals = random_below(i % 8 ? 22 : MAX_PRECISION + 1);
        F64 wide = F64(random_integer());
        wide = i % 4 ? std::ldexp(i % 3 ? wide : -wide, -random_below(70)) : f64_from_bits(random_bits());
        F32 narrow = F32(wide);
        U16 half = U16(random_bits());
        NUMBER number = {f64_bits(wide), NUMBER_FLOAT};
        expect_as_printf(TYPE_F64, &wide, wide, decimals);
        expect_as_printf(TYPE_NUMBER, &number, wide, decimals);
        expect_as_printf(TYPE_F32, &narrow, narrow, decimals);
        expect_as_printf(TYPE_F16, &half, f32_from_f16(half), decimals);
        expect_as_printf(TYPE_BF16, &half, f32_from_bf16(half), decimals);
    }
    F64 longest = std::numeric_limits<F64>::lowest();
    expect_as_printf(TYPE_F64, &longest, longest, MAX_PRECISION);
    expect_reprints(TYPE_F64, {{"0.125", "0.12"}, {"-0.001", "0.00"}, {"-0", "0.00"}, {"-inf", "-inf"}}, 2);
    expect_reprints(TYPE_NUMBER, {{"0.125", "0.13"}, {"-0.125", "-0.13"}, {"-0.004", "0.00"}, {"9.995", "10.00"}}, 2);
    expect_reprints(TYPE_NUMBER, {{"7", "7.00"}, {"-.5", "-0.50"}, {"1.25", "1.25"}}, 2);
    expect_reprints(TYPE_NUMBER, {{"2.5", "3"}, {"-0.4", "0"}, {"-9.223372036854775808", "-9"}, {"12", "12"}}, 0);
    expect_reprints(TYPE_NUMBER, {{"18446744073709551615", "18446744073709551615." + string(100, '0')}}, 100);
}

void check_long_text()
{
    const size_t length = 2000000;
    string zeros(length, '0'), nines(length, '9'), count = to_string(length);
    string padded = zeros + "7." + zeros, scaled_down = "7" + zeros + "e-" + count;
    for (ScalarType type : {TYPE_U8, TYPE_F16, TYPE_F64, TYPE_NUMBER})
        expect_reprints(type, {{padded, "7"},
                               {scaled_down, "7"},
                               {"." + zeros + "7e" + to_string(length + 1), "7"},
                               {"7e" + zeros + "1", "70"},
                               {"0e" + nines, "0"},
                               {"1e" + nines, "range"},
                               {nines, "range"},
                               {nines + "x", "syntax"}});
    expect_reprints(TYPE_F16, {{"2049." + zeros, "2048"}, {"2049." + zeros + "1", "2050"}, {"2050." + nines, "2050"}});
    expect_reprints(TYPE_F64, {{"9007199254740993." + zeros + "1", "9007199254740994"}, {"1e-" + nines, "0"}});
}

const I64 FIRST_SECOND = -62167219200, END_SECOND = 253402300800; // of the years 0 to 9999

// The count that the text stands for, or the name of the error.
string read_timestamp(const string &text, TimeUnit unit)
{
    std::vector<char> bare(text.begin(), text.end()), odd(1 + sizeof(I64));
    ParseResult result = parse_timestamp(bare.data(), bare.size(), unit, &odd[1]);
    return result == PARSE_OK ? print(TYPE_I64, &odd[1]) : ERROR_NAMES[result];
}

string read_time(const string &text)
{
    std::vector<char> bare(text.begin(), text.end());
    NUMBER seconds{};
    ParseResult result = parse_iso_time(bare.data(), bare.size(), &seconds);
    return result == PARSE_OK ? print(TYPE_NUMBER, &seconds) : ERROR_NAMES[result];
}

string printed_timestamp(I64 count, TimeUnit unit)
{
    std::vector<char> text(VALUE_TEXT_MAX);
    return {text.data(), print_timestamp(text.data(), count, unit)};
}

string printed_time(NUMBER seconds)
{
    std::vector<char> text(VALUE_TEXT_MAX);
    return {text.data(), print_time(text.data(), seconds)};
}

string calendar_text(const std::tm &time)
{
    char text[80];
    std::snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02d", time.tm_year + 1900, time.tm_mon + 1,
                  time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
    return text;
}

string gmtime_text(std::time_t seconds)
{
    std::tm time{};
    gmtime_r(&seconds, &time);
    return calendar_text(time);
}

// Every day of one 400-year cycle of the calendar, and a sample of the rest.
void check_dates()
{
    for (I64 day = FIRST_SECOND / DAY_SECONDS; day < END_SECOND / DAY_SECONDS; day += std::abs(day) < 75000 ? 1 : 23) {
        string count = to_string(day), date = gmtime_text(day * DAY_SECONDS).substr(0, 10);
        expect(count, printed_timestamp(day, UNIT_D), date);
        expect(date, read_timestamp(date, UNIT_D), count);
    }
}

// `count` units of 10^-places seconds, as an untyped time and in the unit that has those places, if there is one.
void check_instant(I64 count, unsigned places)
{
    I64 scale = std::stol("1" + string(places, '0')), rest = (count % scale + scale) % scale;
    I64 seconds = I64((I128(count) - rest) / scale);
    string fraction = "." + to_string(scale + rest).substr(1);
    fraction.erase(rest ? fraction.find_last_not_of('0') + 1 : 0);
    NUMBER number = {U64(count), places};
    string plain = print(TYPE_NUMBER, &number), digits = to_string(count);
    bool has_year = seconds >= FIRST_SECOND && seconds < END_SECOND;
    string text = has_year ? gmtime_text(seconds) + fraction + "Z" : "";
    expect(plain, printed_time(number), has_year ? text : plain);
    if (has_year)
        expect(text, read_time(text), plain);
    for (TimeUnit unit : {UNIT_S, UNIT_MS, UNIT_US, UNIT_NS}) {
        if (unit_decimals(unit) != places)
            continue;
        expect(digits + unit_name(unit), printed_timestamp(count, unit), has_year ? text : digits);
        expect(text + " in " + unit_name(unit), read_timestamp(has_year ? text : digits, unit), digits);
    }
}

// Days past the end of a month are tried too: timegm moves them into the next.
void check_random_calendar_time()
{
    std::tm time{};
    time.tm_year = random_below(10000) - 1900;
    time.tm_mon = random_below(12);
    time.tm_mday = 1 + random_below(31);
    time.tm_hour = random_below(24);
    time.tm_min = random_below(60);
    time.tm_sec = random_below(60);
    int day = time.tm_mday, hours = random_below(24), minutes = random_below(60), sign = random_below(2) ? 1 : -1;
    string text = calendar_text(time) + (sign < 0 ? "-" : "+") + to_string(100 + hours).substr(1) +
                  string(random_below(2), ':') + to_string(100 + minutes).substr(1);
    I64 seconds = timegm(&time) - sign * (hours * 3600 + minutes * 60);
    expect(text, read_time(text), time.tm_mday == day ? to_string(seconds) : "syntax");
    expect(text, read_timestamp(text, UNIT_US), time.tm_mday == day ? to_string(seconds * 1000000) : "syntax");
}

void check_times()
{
    I128 scale = 1;
    for (unsigned places = 0; places <= NUMBER_MAX_DECIMALS; places++, scale *= 10) {
        for (I128 edge : {I128(0), scale, FIRST_SECOND * scale, END_SECOND * scale, I128(INT64_MIN), I128(INT64_MAX)})
            for (I128 count = edge - 2; count <= edge + 2; count++)
                if (count == I64(count))
                    check_instant(I64(count), places);
        for (long i = 0; i < rounds / 10; i++) {
            I64 count = I64(random_integer());
            check_instant(i % 2 ? count : ~count, places);
            check_instant(count / 1000 * 1000, places);
        }
    }
    for (long i = 0; i < rounds; i++)
        check_random_calendar_time();
    expect("2^63 seconds", printed_time({U64(1) << 63, NUMBER_UNSIGNED}), "9223372036854775808");
    for (I64 day : {INT64_MIN, FIRST_SECOND / DAY_SECONDS - 1, END_SECOND / DAY_SECONDS, INT64_MAX})
        expect("day " + to_string(day), printed_timestamp(day, UNIT_D), to_string(day));
}

void expect_timestamps(TimeUnit unit, Cases cases)
{
    for (const auto &[text, wanted] : cases)
        expect(text + " in " + unit_name(unit), read_timestamp(text, unit), wanted);
}

void check_time_limits()
{
    auto is_malformed = [](const string &text) {
        expect(text, read_time(text), "syntax");
        expect_timestamps(UNIT_S, {{text, "syntax"}});
    };
    for (const char *date : {"", "1970-01", "1970-1-1", "1970-00-01", "1970-13-01", "1970-01-00", "01/02/1970"})
        is_malformed(date);
    for (const char *clock : {"Z", "T", "T00", "T24:01", "T24:00:00.1", "T25:00", "T00:60", "T00:00.5", "T00:00:61",
                              "T00:00:00.", "T00:00+", "T00:00+01:", "T00:00+24", "T00:00Z0"})
        is_malformed(string("1970-01-01") + clock);
    string epoch = "1970-01-01T00:00:00", zeros(40, '0');
    expect_timestamps(UNIT_D,
                      {{"1969-12-31T02:00+02", "-1"}, {"1969-12-31T12:00", "fraction"}, {"20240301", "20240301"}});
    expect_timestamps(UNIT_S, {{"1970-01-01T24:00", "86400"}, {"1969-12-31T24:00:00.0-01", "3600"}});
    expect_timestamps(UNIT_S, {{"1970-01-01 00:01", "60"}, {"1969-12-31t23:59:60z", "0"}, {epoch + "." + zeros, "0"}});
    expect_timestamps(UNIT_S, {{epoch + ".5", "fraction"}, {"1.5", "fraction"}, {"9223372036854775808", "range"}});
    expect_timestamps(UNIT_MS, {{epoch + ",25", "250"}, {"9999-12-31T23:59:59.999999999", "fraction"}, {"-7", "-7"}});
    expect_timestamps(UNIT_NS, {{"2262-04-11T23:47:16.854775807", "9223372036854775807"},
                                {"2262-04-11T23:47:16.854775808", "range"},
                                {"1677-09-21T00:12:43.145224192", "-9223372036854775808"},
                                {"1677-09-21T00:12:43.145224191", "range"},
                                {epoch + "." + zeros + "1", "fraction"}});
    expect("41 places", read_time(epoch + "." + zeros + "1"), "range");
    expect("20 digits", read_time("2024-03-01T12:00:00.1234567891"), "range");
}

} // namespace

int main(int argc, char **argv)
{
    const std::map<string, void (*)()> groups = {
        {"syntax", check_syntax}, {"integers", check_integers},       {"untyped", check_untyped},
        {"floats", check_floats}, {"half-text", check_half_text},     {"half-conversions", check_half_conversions},
        {"fixed", check_fixed},   {"long-text", check_long_text},     {"dates", check_dates},
        {"times", check_times},   {"time-limits", check_time_limits},
    };
    if (const char *sweep = std::getenv("SWEEP"))
        rounds *= std::atol(sweep);
    for (int i = 1; i < argc; i++) {
        auto group = groups.find(argv[i]);
        if (group == groups.end()) {
            std::fprintf(stderr, "number_check: no group is named %s\n", argv[i]);
            return 2;
        }
        random_bits.seed(1);
        group->second();
    }
    return failures > 0;
}
