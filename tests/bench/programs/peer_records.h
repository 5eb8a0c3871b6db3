// peer_records.h: the records that `seam bench` generates, and the answers that a peer must give for them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

template <class Key> struct KeyRecord {
    Key key;
};

// The map from y to m * y + c.
struct Affine {
    int64_t m, c;

    bool operator==(const Affine &other) const
    {
        return m == other.m && c == other.c;
    }
};

template <class Key, class Value> struct PairRecord {
    Key key;
    Value value;
    using Sum = std::conditional_t<std::is_integral_v<Value>, int64_t,
                                   std::conditional_t<std::is_floating_point_v<Value>, double, Value>>;
};

// Draws the same numbers in the same order as src/cli/bench_data.c.
class RecordSource
{
  public:
    static constexpr size_t DRAWN_RUNS = 1 << 20;

    bool repeats(uint64_t run_length)
    {
        return (next_bits() >> 32) * run_length >> 32;
    }

    template <class Key> void renew(KeyRecord<Key> &record)
    {
        record.key = next<Key>();
    }

    template <class Key, class Value> void renew(PairRecord<Key, Value> &record)
    {
        record.key = next<Key>();
        if constexpr (std::is_same_v<Value, Affine>)
            record.value = {next<int64_t>(), next<int64_t>()};
        else
            record.value = next<Value>();
    }

  private:
    uint64_t state = 0;

    // SplitMix64.
    uint64_t next_bits()
    {
        uint64_t bits = state += 0x9E3779B97F4A7C15;
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
        return bits ^ bits >> 31;
    }

    template <class T> T next()
    {
        auto bits = int64_t(next_bits());
        if constexpr (std::is_floating_point_v<T>)
            return T(double(bits) * 0x1p-54);
        else
            return T(sizeof(T) == sizeof bits ? bits >> 32 : bits);
    }
};

template <class Record> std::vector<Record> generate_records(size_t bytes, uint64_t run_length)
{
    std::vector<Record> records((bytes + sizeof(Record) - 1) / sizeof(Record));
    RecordSource source;
    size_t row = 0;
    for (size_t runs = 0; row < records.size() && runs < RecordSource::DRAWN_RUNS; runs++) {
        Record record{};
        source.renew(record);
        do
            records[row++] = record;
        while (row < records.size() && source.repeats(run_length));
    }
    for (size_t drawn = row; row < records.size(); row += drawn)
        std::copy_n(records.begin(), std::min(drawn, records.size() - row), records.begin() + row);
    return records;
}

inline void require(bool holds, const char *what, size_t row)
{
    if (!holds)
        throw std::runtime_error(std::string(what) + " is wrong at row " + std::to_string(row));
}

// Integer sums must be exact, and float sums as close as seam promises its own to be.
template <class Sum> struct Total {
    Sum sum = 0, magnitude = 0;

    void add(Sum value)
    {
        sum += value;
        magnitude += std::abs(value);
    }

    bool matches(Sum other) const
    {
        return other == sum || (std::is_floating_point_v<Sum> && std::abs(other - sum) <= 1e-12 * magnitude);
    }
};

// `keys` and `sums` are read by calls to `next()`. A run's sum is that of `value_of` over its records.
template <class Record, class ValueOf, class Keys, class Sums>
void verify_runs(const std::vector<Record> &records, ValueOf value_of, size_t run_count, Keys &&keys, Sums &&sums)
{
    size_t runs = 0;
    for (size_t row = 0; row < records.size(); runs++) {
        auto key = records[row].key;
        require(runs < run_count, "the number of runs", row);
        require(keys.next() == key, "a key", row);
        Total<decltype(sums.next())> total;
        for (; row < records.size() && records[row].key == key; row++)
            total.add(value_of(records[row]));
        require(total.matches(sums.next()), "a run's total", row - 1);
    }
    require(runs == run_count, "the number of runs", records.size());
}

template <class Record, class Sums> void verify_scan(const std::vector<Record> &records, Sums &&sums)
{
    Total<typename Record::Sum> total;
    for (size_t row = 0; row < records.size(); row++) {
        if (row && records[row].key != records[row - 1].key)
            total = {};
        total.add(records[row].value);
        require(total.matches(sums.next()), "a running total", row);
    }
}

// Folds each run in order with `join`, and calls `use(row, state, ends_run)` after each record.
template <class Record, class Join, class Use>
void fold_in_order(const std::vector<Record> &records, Join join, Use use)
{
    typename Record::Sum state{};
    for (size_t row = 0; row < records.size(); row++) {
        typename Record::Sum own = records[row].value;
        state = row && records[row].key == records[row - 1].key ? join(state, own) : own;
        use(row, state, row + 1 == records.size() || records[row + 1].key != records[row].key);
    }
}

// The first record stays as it is, and integers wrap around.
template <class Key, class Differences>
void verify_differences(const std::vector<KeyRecord<Key>> &records, Differences &&differences)
{
    using Wide = std::conditional_t<std::is_integral_v<Key>, int64_t, Key>;
    for (size_t row = 0; row < records.size(); row++)
        require(differences.next() == Key(Wide(records[row].key) - (row ? records[row - 1].key : 0)), "a difference",
                row);
}
