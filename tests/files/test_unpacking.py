"""A small file that unpacks to a huge one is refused before it is held."""

import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile

import numpy as np
import pytest

from tests.files.test_advice import VERIFY

LIMIT = 1_000_000
BANNER = b"%%MatrixMarket matrix coordinate real general\n"
ENDLESS = {
    "one line": (BANNER + b"3 3 1\n", b"1 "),
    "comments": (BANNER, b"% more\n"),
    "comments among entries": (BANNER + b"3 3 2\n1 1 1\n", b"%\n"),
    "empty lines": (BANNER, b"\n"),
    "edges": (b"", b"1,2\n"),
    "an archive": (b"PK\3\4", b"\0"),
    "the header of an array": (b"\x93NUMPY\2\0\xff\xff\xff\xff", b" "),
}
PACKERS = {
    "gzip": gzip.compress,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
}


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("form", ENDLESS)
def test_no_more_than_the_limit_is_unpacked(run, monkeypatch, form, packer):
    monkeypatch.setattr("jhf_ref.files.formats.MAX_BYTES", LIMIT)
    start, unit = ENDLESS[form]
    pack = PACKERS[packer]
    packed = pack(start) + pack(unit * (LIMIT // 2 // len(unit))) * 100  # Streams are joined.
    run(VERIFY, g="1 2\n", y="0\nNA\n", f="0\n0\n")  # This loads the libraries.
    tracemalloc.start()
    result = run(VERIFY, g=packed)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.exit_code == 2
    assert "past the limit" in result.stderr or "array header" in result.stderr
    assert peak < 10 * LIMIT


def test_a_huge_row_within_that_limit_is_not_split(run):
    assert "cells in a row of g is past" in run(VERIFY, g=gzip.compress(b"1," * 3_000_001)).stderr


def test_an_edge_list_that_is_mere_repetition_is_not_parsed(run):
    result = run(VERIFY, g=gzip.compress(b"1 2\n" * 2_500_001), y="0\nNA\n", f="0\n0\n")
    assert "bytes unpacked from g is past the limit" in result.stderr


def announced(**shapes):
    """An archive whose arrays have only their headers."""
    archive = zipfile.ZipFile(packed := io.BytesIO(), "w")
    for name, shape in shapes.items():
        with archive.open(f"{name}.npy", "w") as member:
            if isinstance(shape, tuple):
                header = {"descr": "<f8", "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(member, header)
            else:
                np.save(member, shape)
    archive.close()
    return packed.getvalue()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"y": announced(y=(2, 10**8))}, "past the limit"),
        ({"g": announced(format="csr", shape=[2, 2], data=(10**8,))}, "past the limit"),
        ({"g": announced(format="csr", shape=(10**8,))}, "not that of a matrix"),
    ],
    ids=range(3),
)
def test_an_array_too_large_for_its_graph_is_refused_from_its_header(run, files, cause):
    assert cause in run(VERIFY, **{"g": "1 2\n", "y": "0\nNA\n", "f": "0\n0\n"} | files).stderr


def test_an_archive_that_python_unpacks_without_limit_is_refused(run):
    def save(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_BZIP2) as archive:
            archive.writestr("w.npy", b"")

    assert "other than deflate" in run(VERIFY, g=save).stderr


def test_labels_with_far_more_lines_than_vertices_are_not_parsed(run):
    result = run(VERIFY, g="1 2\n", y=gzip.compress(b"1\n" * 20_000_001, 1), f="0\n0\n")
    assert "lines in y is past the limit" in result.stderr
