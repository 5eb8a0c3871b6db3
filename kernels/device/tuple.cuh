// kernels/device/tuple.cuh: the states of a user's fold. Each member lies in the low bytes of a
// word.
#pragma once

#include "kernels/device/fields.cuh"

template <int MEMBERS> struct Tuple {
    U64 words[MEMBERS];
};

template <class T> INLINE U64 word_of(T value)
{
    return bits_as<typename UnitOf<sizeof(T)>::Type>(value);
}

template <class T, int INDEX, int MEMBERS> INLINE T member(const Tuple<MEMBERS> &tuple)
{
    return bits_as<T>((typename UnitOf<sizeof(T)>::Type)tuple.words[INDEX]);
}

template <class T> INLINE Tuple<1> tuple_ending_with(T last)
{
    return {{word_of(last)}};
}

template <class T, int MEMBERS> INLINE Tuple<MEMBERS + 1> tuple_ending_with(T last, const Tuple<MEMBERS> &earlier)
{
    Tuple<MEMBERS + 1> tuple;
    EACH (i, MEMBERS)
        tuple.words[i] = earlier.words[i];
    tuple.words[MEMBERS] = word_of(last);
    return tuple;
}

// All of such a fold but `combine`, which the generator writes.
template <int MEMBERS> struct UserFold {
    typedef Tuple<MEMBERS> State;

    static INLINE State lift(const State &own, F64)
    {
        return own;
    }
    template <class Result> static INLINE Result finish(const State &state)
    {
        return state;
    }
};
