"""Parquet files that are damaged, or that seam does not read: python damage.py CHECK..."""

import fnmatch
import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import thrift
from helpers.random_tables import seam

TABLE = pa.table({"x": range(40), "s": [f"word {i % 5}" for i in range(40)]})


def encoded(table, **options):
    sink = io.BytesIO()
    pq.write_table(table, sink, **options)
    return sink.getvalue()


def attempt(data, *options):
    """Runs under the cap on memory that MEMORY_KIB gives, if it does."""
    Path("in.parquet").write_bytes(data)
    command = ["seam", "convert", "in.parquet", "--threads", "1", *options]
    if cap := os.environ.get("MEMORY_KIB"):
        command = ["sh", "-c", f'ulimit -v {cap} && exec "$@"', "sh", *command]
    return subprocess.run(command, capture_output=True, timeout=60, check=False)


def assert_refused(data, pattern, *options):
    done = attempt(data, *options)
    assert done.returncode == 1 and fnmatch.fnmatch(done.stderr.decode(), f"seam: in.parquet: {pattern}\n"), done
    assert not Path("out.parquet").exists()


def flipped(data, offset):
    return data[:offset] + bytes([data[offset] ^ 0x10]) + data[offset + 1 :]


def cuts_and_flips():
    data = encoded(TABLE, row_group_size=20, write_page_checksum=True, compression="none")
    for size in 0, 3, 4, 11, 12, len(data) // 2, len(data) - 8, len(data) - 1:
        assert_refused(data[:size], "the file is " + ("cut off*" if size else "empty*"))
    assert_refused(data[:100] + data[110:], "*row group 0*column*")
    assert_refused(b"x,s\n1,a\n" * 9, "it is not a Parquet file*--from*")
    assert_refused(data[:-8] + b"\xff\xff\xff\x7fPAR1", "its footer is said to have 2147483647 bytes*")

    chunk = pq.read_metadata(io.BytesIO(data)).row_group(1).column(1)
    for offset in chunk.data_page_offset - 1, chunk.dictionary_page_offset + chunk.total_compressed_size - 1:
        for options in [], ["-o", "out.parquet"]:
            assert_refused(flipped(data, offset), '*row group 1*column "s"*page at byte*checksum', *options)
        assert attempt(flipped(data, offset), "--select", "x").stdout.split() == [b"x", *(b"%d" % i for i in range(40))]

    for codec in "snappy", "gzip", "zstd", "lz4":
        file = thrift.File(encoded(TABLE.select(["x"]), compression=codec, use_dictionary=False))
        file.pages[0][1] = file.pages[0][1][:-9] + b"\xff" * 9 if codec == "gzip" else file.pages[0][1][:-1]
        file.pages[0][0][3][1] = len(file.pages[0][1])
        file.fit_chunk()
        assert_refused(bytes(file), f'*row group 0*column "x"*{codec} data*')


def false_numbers():
    """Each number of the metadata in turn is made huge or negative. Either it does not matter, or the file is refused."""
    for name, options in (
        ("s", {"compression": "zstd"}),
        ("x", {"use_dictionary": False, "column_encoding": "DELTA_BINARY_PACKED", "data_page_version": "2.0"}),
    ):
        file = thrift.File(encoded(TABLE.select([name]), store_schema=False, write_statistics=False, **options))
        wanted = attempt(bytes(file)).stdout
        assert len(wanted.splitlines()) == 41
        in_pages = [pair for header, _ in file.pages for pair in thrift.integers(header)]
        for pair in [*thrift.integers(file.footer), *in_pages]:
            kind, truth = pair
            for pair[1] in -1, 2**31 - 1 if kind == thrift.I32 else 2**62:
                if any(pair is other for other in in_pages):
                    file.fit_chunk()
                done = attempt(bytes(file))
                is_refused = done.returncode == 1 and done.stderr.startswith(b"seam: in.parquet: ")
                assert is_refused or (done.returncode, done.stdout) == (0, wanted), (name, truth, pair, done)
            pair[1] = truth
            file.fit_chunk()


def huge_counts_that_agree():
    for name, encoding in ("x", None), ("x", "PLAIN"), ("x", "DELTA_BINARY_PACKED"), ("s", "DELTA_BYTE_ARRAY"):
        table = TABLE.select([name])
        for is_nullable, rows in (True, 2 * 10**8), (False, 2 * 10**8), (False, 2**31 - 1):
            table = table.cast(pa.schema([table.field(0).with_nullable(is_nullable)]))
            file = thrift.File(encoded(table, use_dictionary=not encoding, column_encoding=encoding))
            header = file.pages[-1][0]
            for pair in file.footer[3], file.group[3], file.chunk[5], (header.get(5) or header[8])[1][1]:
                pair[1] = rows
            file.fit_chunk()
            assert_refused(bytes(file), f'*row group 0*column "{name}"*page at byte*')


def what_is_not_read():
    from pyarrow.parquet import encryption

    class Keys(encryption.KmsClient):
        def wrap_key(self, key, _):
            return key.hex()

    for is_footer_plain in False, True:
        settings = encryption.EncryptionConfiguration("f", column_keys={"k": ["s"]}, plaintext_footer=is_footer_plain)
        factory = encryption.CryptoFactory(lambda _: Keys())
        data = encoded(
            TABLE, encryption_properties=factory.file_encryption_properties(encryption.KmsConnectionConfig(), settings)
        )
        for options in [], ["-o", "out.parquet"]:
            assert_refused(data, '*column "s"*encrypted*--select*' if is_footer_plain else "it is encrypted*", *options)
    assert seam("convert", "in.parquet", "--select", "x", "--limit", 1) == b"x\n0\n"

    assert_refused(encoded(TABLE, compression="brotli"), "*row group 0*brotli*duckdb -c \"COPY 'old.parquet' TO *")
    import duckdb

    duckdb.sql("COPY 'in.parquet' TO 'new.parquet'")
    assert seam("convert", "new.parquet", "--limit", 1) == b"x,s\n0,word 0\n"

    late = pa.table({"t": pa.array([253402300799], pa.timestamp("s"))})
    assert_refused(encoded(late, use_deprecated_int96_timestamps=True), "*INT96*2262*duckdb*")
    duckdb.sql("COPY 'in.parquet' TO 'new.parquet'")
    assert seam("convert", "new.parquet") == b"t\n9999-12-31T23:59:59Z\n"

    pairs = pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8()))
    data = encoded(pa.table({"a": [1, 2], "tags": [[{"p": 1, "q": 2}], []], "pairs": pairs, "z": ["y", None]}))
    for name, what in ("tags", "list"), ("pairs", "map"):
        done = attempt(data, "--select", name)
        assert done.returncode == 2 and fnmatch.fnmatch(done.stderr.decode(), f"*{name}*{what}*--select*"), done
    assert attempt(data, "--select", "z,a").stdout == b"z,a\ny,1\n,2\n"

    Path("in.parquet.gz").write_bytes(gzip.compress(data))
    done = subprocess.run(["seam", "convert", "in.parquet.gz"], capture_output=True, check=False)
    assert done.returncode == 2 and b"decompress it first" in done.stderr, done


if __name__ == "__main__":
    for check in sys.argv[1:]:
        globals()[check]()
