// cub_peer BYTES RUN_LENGTH JOB...: times CUB on the records of `seam bench`, and prints a line of JSON for each job.
// RUN_LENGTH may be a list, such as 1,16.
//
// For each run length, a thread for each job makes its records, calls CUB once and verifies the result. Then, with the
// GPU otherwise idle, the jobs are timed in turn. The nine folds take 10 times BYTES on the host, 37 on the device.
#include "peer_records.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <sstream>

#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>

constexpr int WARM_UPS = 3, REPEATS = 11;

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}

// Copies share the memory.
template <class T> class DeviceArray
{
  public:
    explicit DeviceArray(size_t count) : count(count)
    {
        T *address = nullptr;
        check(cudaMalloc(&address, count * sizeof(T)));
        memory.reset(address, cudaFree);
    }

    explicit DeviceArray(const std::vector<T> &values) : DeviceArray(values.size())
    {
        check(cudaMemcpy(data(), values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }

    T *data() const
    {
        return memory.get();
    }

    // So that one call cannot pass on the results of another.
    void spoil() const
    {
        check(cudaMemset(data(), 0xA5, count * sizeof(T)));
    }

    size_t count;

  private:
    std::shared_ptr<T> memory;
};

// Reads an array in order, through a small pinned buffer.
template <class T> class Download
{
  public:
    explicit Download(const DeviceArray<T> &array) : rest(array.data()), end(rest + array.count)
    {
        T *address = nullptr;
        check(cudaMallocHost(&address, CHUNK * sizeof(T)));
        buffer.reset(address, cudaFreeHost);
    }

    T next()
    {
        if (taken == CHUNK) {
            size_t count = std::min<size_t>(CHUNK, end - rest);
            check(cudaMemcpy(buffer.get(), rest, count * sizeof(T), cudaMemcpyDeviceToHost));
            rest += count;
            taken = 0;
        }
        return buffer.get()[taken++];
    }

  private:
    static constexpr size_t CHUNK = (4 << 20) / sizeof(T);
    const T *rest, *end;
    std::shared_ptr<T> buffer;
    size_t taken = CHUNK;
};

using Launch = std::function<void()>;

// A job that has been verified and is ready to be timed.
struct Trial {
    int rows;
    int rows_out;
    size_t row_out_bytes;
    Launch on_records;
    Launch on_arrays; // with keys and values apart; empty if there are no values
};

// `call` takes CUB's first two arguments. Its temporary storage is allocated here, once.
template <class Call> Launch with_storage(Call call)
{
    size_t bytes = 0;
    check(call(nullptr, bytes));
    return [call, storage = DeviceArray<char>(bytes)] {
        size_t size = storage.count;
        check(call(storage.data(), size));
    };
}

// The launches are queued without waiting, so the host's share of each is hidden behind the one before.
static double median_seconds(const Launch &launch)
{
    std::array<cudaEvent_t, REPEATS + 1> events{};
    for (cudaEvent_t &event : events)
        check(cudaEventCreate(&event));
    for (int i = 1; i < WARM_UPS; i++)
        launch();
    for (cudaEvent_t event : events) {
        launch();
        check(cudaEventRecord(event));
    }
    check(cudaEventSynchronize(events.back()));
    std::array<float, REPEATS> milliseconds{};
    for (int i = 0; i < REPEATS; i++)
        check(cudaEventElapsedTime(&milliseconds[i], events[i], events[i + 1]));
    for (cudaEvent_t event : events)
        check(cudaEventDestroy(event));
    std::sort(milliseconds.begin(), milliseconds.end());
    return milliseconds[REPEATS / 2] * 1e-3;
}

template <class Record> struct KeyOf {
    __host__ __device__ decltype(Record::key) operator()(const Record &record) const
    {
        return record.key;
    }
};

// CUB accumulates in the type of its input, whatever its output is. So values are widened as they are read.
template <class Record> struct WideValueOf {
    __host__ __device__ typename Record::Sum operator()(const Record &record) const
    {
        return record.value;
    }
};

template <class Sum> struct Widen {
    template <class Value> __host__ __device__ Sum operator()(Value value) const
    {
        return value;
    }
};

// The same keys and values twice: as records, which is how seam has them, and as two arrays.
template <class Key, class Value> struct Pairs {
    using Record = PairRecord<Key, Value>;
    using Sum = typename Record::Sum;

    int rows;
    DeviceArray<Record> records;
    DeviceArray<Key> keys;
    DeviceArray<Value> values;

    explicit Pairs(const std::vector<Record> &host) : rows(int(host.size())), records(host), keys(rows), values(rows)
    {
        thrust::copy_n(thrust::device, record_keys(), rows, keys.data());
        thrust::copy_n(thrust::device, record_values(), rows, values.data());
    }

    auto record_keys() const
    {
        return thrust::make_transform_iterator(records.data(), KeyOf<Record>{});
    }

    auto record_values() const
    {
        return thrust::make_transform_iterator(records.data(), WideValueOf<Record>{});
    }

    auto array_values() const
    {
        if constexpr (std::is_same_v<Value, Sum>)
            return values.data();
        else
            return thrust::make_transform_iterator(values.data(), Widen<Sum>{});
    }

    // `call` takes CUB's first two arguments, then the keys and the values. `verify` runs a launch and checks it.
    template <class Call, class Verify> Trial trial(size_t row_out_bytes, Call call, Verify verify) const
    {
        Launch on_records = with_storage([*this, call](void *storage, size_t &bytes) {
            return call(storage, bytes, record_keys(), record_values());
        });
        Launch on_arrays = with_storage(
            [*this, call](void *storage, size_t &bytes) { return call(storage, bytes, keys.data(), array_values()); });
        verify(on_arrays);
        return {rows, verify(on_records), row_out_bytes, on_records, on_arrays};
    }
};

template <class Key, class Sum> struct Runs {
    DeviceArray<Key> keys;
    DeviceArray<Sum> sums;
    DeviceArray<int> count;

    explicit Runs(size_t most) : keys(most), sums(most), count(1)
    {
    }

    // Returns the number of runs.
    template <class Record, class ValueOf>
    int verify(const Launch &launch, const std::vector<Record> &records, ValueOf value_of) const
    {
        keys.spoil();
        sums.spoil();
        count.spoil();
        launch();
        int found = Download<int>(count).next();
        verify_runs(records, value_of, found, Download<Key>(keys), Download<Sum>(sums));
        return found;
    }
};

template <class Key> Trial prepare_diff(size_t input_bytes, uint64_t run_length)
{
    auto records = generate_records<KeyRecord<Key>>(input_bytes, run_length);
    int rows = int(records.size());
    DeviceArray<Key> differences(rows);
    Launch launch = with_storage([=, input = DeviceArray<KeyRecord<Key>>(records)](void *storage, size_t &bytes) {
        return cub::DeviceAdjacentDifference::SubtractLeftCopy(
            storage, bytes, reinterpret_cast<const Key *>(input.data()), differences.data(), rows);
    });
    differences.spoil();
    launch();
    verify_differences(records, Download<Key>(differences));
    return {rows, rows, sizeof(Key), launch, nullptr};
}

template <class Key> Trial prepare_encode(size_t input_bytes, uint64_t run_length)
{
    auto records = generate_records<KeyRecord<Key>>(input_bytes, run_length);
    int rows = int(records.size());
    Runs<Key, int64_t> runs(rows);
    Launch launch = with_storage([=, input = DeviceArray<KeyRecord<Key>>(records)](void *storage, size_t &bytes) {
        return cub::DeviceRunLengthEncode::Encode(storage, bytes, reinterpret_cast<const Key *>(input.data()),
                                                  runs.keys.data(), runs.sums.data(), runs.count.data(), rows);
    });
    int found = runs.verify(launch, records, [](KeyRecord<Key>) { return 1; });
    return {rows, found, sizeof(Key) + sizeof(int64_t), launch, nullptr};
}

template <class Key, class Value> Trial prepare_reduce(size_t input_bytes, uint64_t run_length)
{
    using Record = PairRecord<Key, Value>;
    auto records = generate_records<Record>(input_bytes, run_length);
    int rows = int(records.size());
    Runs<Key, typename Record::Sum> runs(rows);
    auto call = [runs, rows](void *storage, size_t &bytes, auto keys, auto values) {
        return cub::DeviceReduce::ReduceByKey(storage, bytes, keys, runs.keys.data(), values, runs.sums.data(),
                                              runs.count.data(), cuda::std::plus<>{}, rows);
    };
    auto verify = [&](const Launch &launch) { return runs.verify(launch, records, WideValueOf<Record>{}); };
    return Pairs<Key, Value>(records).trial(sizeof(Key) + sizeof(typename Record::Sum), call, verify);
}

template <class Key, class Value> Trial prepare_scan(size_t input_bytes, uint64_t run_length)
{
    using Sum = typename PairRecord<Key, Value>::Sum;
    auto records = generate_records<PairRecord<Key, Value>>(input_bytes, run_length);
    int rows = int(records.size());
    DeviceArray<Sum> sums(rows);
    auto call = [sums, rows](void *storage, size_t &bytes, auto keys, auto values) {
        return cub::DeviceScan::InclusiveSumByKey(storage, bytes, keys, values, sums.data(), rows);
    };
    auto verify = [&](const Launch &launch) {
        sums.spoil();
        launch();
        verify_scan(records, Download<Sum>(sums));
        return rows;
    };
    return Pairs<Key, Value>(records).trial(sizeof(Sum), call, verify);
}

// The operators of sections/operators.py. Unlike seam's, ModularProduct does not look for overflow.
struct WrappedProduct {
    __host__ __device__ int64_t operator()(int64_t a, int64_t b) const
    {
        return int64_t(uint64_t(a) * uint64_t(b));
    }
};

struct ModularProduct {
    __host__ __device__ int64_t operator()(int64_t a, int64_t b) const
    {
        int64_t rest = a * b % 1000003;
        return rest < 0 ? rest + 1000003 : rest;
    }
};

struct Composition {
    __host__ __device__ Affine operator()(const Affine &a, const Affine &b) const
    {
        return {WrappedProduct{}(a.m, b.m), int64_t(uint64_t(a.c) * uint64_t(b.m) + uint64_t(b.c))};
    }
};

template <class Key, class Value, class Join> Trial prepare_own_scan(size_t input_bytes, uint64_t run_length)
{
    using State = typename PairRecord<Key, Value>::Sum;
    auto records = generate_records<PairRecord<Key, Value>>(input_bytes, run_length);
    int rows = int(records.size());
    DeviceArray<State> states(rows);
    auto call = [states, rows](void *storage, size_t &bytes, auto keys, auto values) {
        return cub::DeviceScan::InclusiveScanByKey(storage, bytes, keys, values, states.data(), Join{}, rows);
    };
    auto verify = [&](const Launch &launch) {
        states.spoil();
        launch();
        Download<State> results(states);
        fold_in_order(records, Join{},
                      [&](size_t row, State state, bool) { require(results.next() == state, "a state", row); });
        return rows;
    };
    return Pairs<Key, Value>(records).trial(sizeof(State), call, verify);
}

template <class Key, class Value, class Join> Trial prepare_own_reduce(size_t input_bytes, uint64_t run_length)
{
    using State = typename PairRecord<Key, Value>::Sum;
    auto records = generate_records<PairRecord<Key, Value>>(input_bytes, run_length);
    int rows = int(records.size());
    Runs<Key, State> runs(rows);
    auto call = [runs, rows](void *storage, size_t &bytes, auto keys, auto values) {
        return cub::DeviceReduce::ReduceByKey(storage, bytes, keys, runs.keys.data(), values, runs.sums.data(),
                                              runs.count.data(), Join{}, rows);
    };
    auto verify = [&](const Launch &launch) {
        runs.sums.spoil();
        launch();
        Download<State> results(runs.sums);
        fold_in_order(records, Join{}, [&](size_t row, State state, bool ends_run) {
            require(!ends_run || results.next() == state, "a run's state", row);
        });
        return Download<int>(runs.count).next();
    };
    return Pairs<Key, Value>(records).trial(sizeof(Key) + sizeof(State), call, verify);
}

static Trial prepare(const std::string &job, size_t bytes, uint64_t run_length)
{
    const std::map<std::string, Trial (*)(size_t, uint64_t)> jobs = {
        {"diff-u8", prepare_diff<uint8_t>},
        {"diff-i16", prepare_diff<int16_t>},
        {"diff-i32", prepare_diff<int32_t>},
        {"diff-i64", prepare_diff<int64_t>},
        {"diff-f32", prepare_diff<float>},
        {"diff-f64", prepare_diff<double>},
        {"encode-u8", prepare_encode<uint8_t>},
        {"encode-i32", prepare_encode<int32_t>},
        {"encode-i64", prepare_encode<int64_t>},
        {"reduce-i32-i32", prepare_reduce<int32_t, int32_t>},
        {"reduce-i64-i64", prepare_reduce<int64_t, int64_t>},
        {"reduce-i32-f32", prepare_reduce<int32_t, float>},
        {"scan-i32-i32", prepare_scan<int32_t, int32_t>},
        {"scan-i64-i64", prepare_scan<int64_t, int64_t>},
        {"scan-i32-f32", prepare_scan<int32_t, float>},
        {"scan-product", prepare_own_scan<int64_t, int64_t, WrappedProduct>},
        {"scan-modular", prepare_own_scan<int32_t, int32_t, ModularProduct>},
        {"scan-affine", prepare_own_scan<int64_t, Affine, Composition>},
        {"reduce-product", prepare_own_reduce<int64_t, int64_t, WrappedProduct>},
        {"reduce-modular", prepare_own_reduce<int32_t, int32_t, ModularProduct>},
        {"reduce-affine", prepare_own_reduce<int64_t, Affine, Composition>},
    };
    try {
        if (!jobs.count(job))
            throw std::runtime_error("there is no such job");
        return jobs.at(job)(bytes, run_length);
    } catch (const std::exception &error) {
        throw std::runtime_error(job + " at run length " + std::to_string(run_length) + ": " + error.what());
    }
}

static void measure(const std::vector<std::string> &jobs, size_t bytes, uint64_t run_length)
{
    std::vector<std::future<Trial>> trials(jobs.size());
    for (size_t i = 0; i < jobs.size(); i++)
        trials[i] = std::async(std::launch::async, prepare, jobs[i], bytes, run_length);
    for (const auto &trial : trials)
        trial.wait();
    for (size_t i = 0; i < jobs.size(); i++) {
        Trial trial = trials[i].get();
        std::printf(R"({"job":"%s","run_length":%zu,"cub":"%d.%d.%d","rows":%d,"rows_out":%d,"bytes_written":%zu,)"
                    R"("seconds":%.6g)",
                    jobs[i].c_str(), size_t(run_length), CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION,
                    trial.rows, trial.rows_out, trial.rows_out * trial.row_out_bytes, median_seconds(trial.on_records));
        if (trial.on_arrays)
            std::printf(R"(,"seconds_on_arrays":%.6g)", median_seconds(trial.on_arrays));
        std::puts("}");
        std::fflush(stdout);
    }
}

int main(int argc, char **argv)
{
    try {
        size_t bytes = argc > 3 ? std::strtoull(argv[1], nullptr, 10) : 0;
        if (!bytes || bytes > INT32_MAX)
            throw std::runtime_error("usage: cub_peer BYTES RUN_LENGTH[,...] JOB..., with BYTES below 2^31");
        check(cudaSetDevice(0));
        std::istringstream run_lengths(argv[2]);
        for (std::string run_length; std::getline(run_lengths, run_length, ',');)
            measure({argv + 3, argv + argc}, bytes, std::stoull(run_length));
    } catch (const std::exception &error) {
        std::fprintf(stderr, "cub_peer: %s\n", error.what());
        return 1;
    }
}
