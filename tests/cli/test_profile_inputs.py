"""What `unskew profile` reads, and what it refuses."""

import gzip
import json

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

from command import refusal, run, run_json

ROWS = [(i, "Müller" if i % 2 else None if i % 10 == 0 else f"c{i}", f"note {i}") for i in range(1000)]
TABLE = pa.table(dict(zip(("id", "customer", "note"), zip(*ROWS, strict=True), strict=True)))
CSV = "id,customer,note\n" + "".join(f"{i},{customer or ''},{note}\n" for i, customer, note in ROWS)


def counts(*data, key="customer"):
    profile = run_json("profile", *data, "--key", key, "--min-share", "5%")
    return profile["rows"], {tuple(hot["values"]): hot["rows"] for hot in profile["hot_keys"]}


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


CLEAN = (1000, {("Müller",): 500, (None,): 100})


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.rstrip(),
        CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace(",", "|"),
        "sep=;\n" + CSV.replace(",", ";").replace("note 7", "7,5"),
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("note 7\n", '"two\nlines, ""quoted"""\n'),
        CSV.replace("note 7\n", '"as \\"Spark\\", writes"\n'),
        CSV.replace("note 7\n", '5" nail\n'),
        CSV.replace("Müller", '"Müller"'),
        CSV.replace("note 7\n", "note 7\n\n,,\n  \n") + "\n,,\n",
        "Customers, March\n\n" + CSV,
        "Report,,\n,,\n" + CSV,
        CSV.replace("id,customer,note", "ID, Customer ,NOTE"),
        gzip.compress(CSV.encode()),
        CSV.encode().replace(b"note 7", b"caf\xe9"),
        "".join(json.dumps(row) + "\n" for row in TABLE.to_pylist()),
        "\ufeff" + "\r\n\r\n".join(json.dumps({"Customer": c} if c else {}) for _, c, _ in ROWS),
        "".join(json.dumps(row) + "\r" for row in TABLE.to_pylist()),
    ],
    ids=range(21),
)
def test_text_as_people_save_it(content, tmp_path):
    assert counts(saved(tmp_path, "data", content)) == CLEAN


def test_quoted_line_breaks_across_blocks(tmp_path):
    rows = "".join(f'{i},"line\n{i % 7},x\nend",k{i % 2}\n' for i in range(100_000))
    assert counts(saved(tmp_path, "big.csv", "id,note,k\n" + rows), key="k") == (
        100_000,
        {("k0",): 50_000, ("k1",): 50_000},
    )


@pytest.mark.parametrize("escaped_row", [0, 39_999])
def test_a_backslash_escapes_only_quotes_and_itself_and_only_inside_quotes(escaped_row, tmp_path):
    rows = [r"CORP\bob,x", r'"CORP\bob",x', "C:\\,x", "C:\\,"] * 10_000
    rows[escaped_row] = rows[escaped_row].partition(",")[0] + r',"say \"hi\" \\"'
    data = saved(tmp_path, "data.csv", "k,note\n" + "\n".join(rows))
    assert counts(data, key="k") == (40_000, {(r"CORP\bob",): 20_000, ("C:\\",): 20_000})


def test_json_types_come_from_every_row(tmp_path):
    rows = [{"k": 10**40, "t": None if i < 2000 else i} for i in range(3000)]
    profile = run_json("profile", saved(tmp_path, "data", "\n".join(map(json.dumps, rows))), "-k", "k", "--order", "t")
    assert (profile["hot_keys"][0]["values"], profile["order"]["type"]) == (["1.0E40"], "bigint")


def test_csv_without_a_header(tmp_path):
    assert counts(saved(tmp_path, "data.csv", CSV.partition("\n")[2]), key="_c1") == CLEAN


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_dictionary": False, "data_page_size": 100, "write_batch_size": 7},
        {"dictionary_pagesize_limit": 200, "write_batch_size": 7},
        {"data_page_version": "2.0", "compression": "zstd", "row_group_size": 99},
        {"use_dictionary": False, "column_encoding": {"customer": "DELTA_BYTE_ARRAY", "id": "DELTA_BINARY_PACKED"}},
        {
            "use_dictionary": False,
            "column_encoding": {"customer": "DELTA_LENGTH_BYTE_ARRAY", "id": "BYTE_STREAM_SPLIT"},
        },
    ],
)
def test_parquet_encodings(options, tmp_path):
    pq.write_table(TABLE, tmp_path / "data", **options)
    assert counts(tmp_path / "data") == CLEAN
    composite = run_json("profile", tmp_path / "data", "--key", "id,customer")["hot_keys"]
    assert [hot["values"] for hot in composite] == [[str(i), customer] for i, customer, _ in ROWS]


@pytest.mark.parametrize("write", [pq.write_table, pyarrow.orc.write_table])
def test_one_large_row_group_is_read_in_ranges(write, tmp_path):
    ids = range(600_000)
    write(
        pa.table(
            {"noise": [hash(str(i)) for i in ids], "k": [i // 100_000 or None for i in ids], "j": [i % 2 for i in ids]}
        ),
        tmp_path / "data",
    )
    assert set(counts(tmp_path / "data", key="k")[1].values()) == {100_000}
    assert list(counts(tmp_path / "data", key="k,j")[1].values()) == [50_000] * 12


def test_arrows_own_types_are_read_as_spark_sees_them(tmp_path):
    kinds = {"a": pa.dictionary(pa.int8(), pa.string()), "b": pa.large_string(), "c": pa.uint32(), "d": pa.uint64()}
    pq.write_table(pa.table({n: pa.array(["4000000000"]).cast(kind) for n, kind in kinds.items()}), tmp_path / "data")
    profile = run_json("profile", tmp_path / "data", "--key", "a,b,c,d")
    assert [column["type"] for column in profile["key"]] == ["string", "string", "bigint", "decimal(20,0)"]
    assert profile["hot_keys"][0]["values"] == ["4000000000"] * 4


def test_folders_globs_and_partition_columns(tmp_path):
    for folder in ("day=2024-01-01/shop=a%2Fb", "day=2024-01-02/shop=__HIVE_DEFAULT_PARTITION__"):
        saved(tmp_path, f"{folder}/part-0.csv", CSV)
    for stray in ("_SUCCESS", ".part-0.csv.crc", "_temporary/0/part-1.csv"):
        saved(tmp_path, stray, "junk")
    expected = (2000, {("2024-01-01", "a/b"): 1000, ("2024-01-02", None): 1000})
    assert counts(tmp_path, key="DAY,shop") == counts(tmp_path / "*", key="day,shop") == expected
    assert counts(tmp_path / "day=*01/*/*.csv", tmp_path / "day=2024-01-01") == CLEAN


@pytest.mark.parametrize(
    ("content", "key", "message"),
    [
        (CSV, "client", "has no column 'client'. Its columns are: id, customer, note"),
        (CSV.replace(",", ";"), "client", "Its columns are: id, customer, note"),
        (CSV, "Müller", "has no column 'Müller'"),
        (CSV + "Total: 1000\n", "id", "its header has 3 cells, but this row has 1: Total: 1000"),
        (CSV + '1,2,"open\n3,4,5\n', "id", "a quote that is never closed"),
        (CSV.replace("note\n", "ID\n"), "id", "more than one column named 'id'"),
        (CSV.encode("cp1252"), "customer", "is not UTF-8"),
        (CSV.encode("utf-16"), "customer", "UTF-16"),
        (gzip.compress(CSV.encode())[:-20], "id", "ends inside its gzip data"),
        ('{"k": 1}\n{"k": \n', "k", "this line is not one JSON object"),
        ('# Exported\n\n{"k": 1}\n', "k", "as each line of JSON Lines must be: # Exported"),
        ('```json\n{"k": 1}\n```\n', "k", "as each line of JSON Lines must be: ```json"),
        ('[{"k": 1}]', "k", "one JSON array"),
        ('{"k": [1]}', "k", "profile it through Spark"),
        ("", "k", "is empty"),
        (CSV, "cast(id as money)", "cannot cast to 'money'"),
        (CSV, "id,", "a column's name is missing"),
        ('{"k": 1, "v": 1.e}', "k", "a malformed or huge number"),
        (b"BZh1\0", "k", "bzip2"),
    ],
    ids=range(19),
)
def test_what_cannot_be_read_is_named(content, key, message, tmp_path):
    assert message in refusal("profile", saved(tmp_path, "data", content), "--key", key)


@pytest.mark.parametrize("kept", [0, 3, 500])
def test_a_damaged_file_is_never_a_smaller_count(kept, tmp_path):
    pq.write_table(TABLE, tmp_path / "a.parquet")
    saved(tmp_path, "b.parquet", (tmp_path / "a.parquet").read_bytes()[:kept])
    assert "b.parquet" in refusal("profile", tmp_path, "--key", "id")


def test_files_that_disagree_on_the_keys_type_are_refused(tmp_path):
    pq.write_table(TABLE, tmp_path / "a.parquet")
    pq.write_table(TABLE.set_column(0, "id", TABLE["id"].cast(pa.int32())), tmp_path / "b.parquet")
    assert "bigint in some files and int in" in refusal("profile", tmp_path, "--key", "id")
    assert counts(tmp_path)[0] == 2000


@pytest.mark.parametrize(
    ("marker", "name"),
    [("_delta_log/0.json", "Delta"), (".hoodie/hoodie.properties", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_table_formats_are_never_read_as_bare_files(marker, name, tmp_path):
    saved(tmp_path, marker, "{}")
    (tmp_path / "data").mkdir()
    pq.write_table(TABLE, tmp_path / "data" / "a.parquet")
    for path in (tmp_path, tmp_path / "data", tmp_path / "data" / "*.parquet"):
        assert f"{name} table" in refusal("profile", path, "--key", "id")


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (CSV + "Total,,1000\n", "looks like a total"),
        (CSV.replace(",", ", "), "a space follows each separator"),
        ("Report\n" + CSV, "lines above the header"),
        (CSV + ",,\n", "left out empty rows"),
        (CSV.replace("id,customer", "id, customer"), "spaces around the header's names"),
    ],
    ids=range(5),
)
def test_what_spark_reads_otherwise_than_a_person_is_pointed_out(content, warning, tmp_path):
    assert warning in run("profile", saved(tmp_path, "data.csv", content), "--key", "customer").stderr
    assert run("profile", saved(tmp_path, "clean.csv", CSV), "--key", "customer").stderr == ""


def test_csv_files_with_different_headers_are_pointed_out(tmp_path):
    saved(tmp_path, "a.csv", "k,id\nx,1\n")
    saved(tmp_path, "b.csv", "id,k\n1,x\n")
    assert "by position in Spark" in run("profile", tmp_path, "--key", "k").stderr


def test_folders_that_spark_reads_otherwise_are_pointed_out(tmp_path):
    saved(tmp_path, "stream/_spark_metadata/0", "v1")
    saved(tmp_path, "stream/a.csv", CSV)
    assert "only the committed ones" in run("profile", tmp_path / "stream", "--key", "id").stderr
    assert "took id from the folder" in run("profile", saved(tmp_path, "id=5/a.csv", CSV).parent, "--key", "id").stderr


def test_nanoseconds_are_pointed_out(tmp_path):
    pq.write_table(pa.table({"k": pa.array([1], pa.timestamp("ns"))}), tmp_path / "t")
    assert "Spark does not read nanoseconds" in run("profile", tmp_path / "t", "--key", "k").stderr


def test_a_cast_that_fails_is_reported(tmp_path):
    result = run("profile", saved(tmp_path, "data.csv", "day\n01/02/2024\n2024-02-01\n"), "--key", "cast(day as date)")
    assert "values such as '01/02/2024' are no date to Spark" in result.stderr
    assert "1 NULL" in result.stdout


@pytest.mark.parametrize("rows", [3, 50_000])
def test_version_2_pages_with_snappy(rows, tmp_path):
    table = pa.table({"k": ["a", "b", "a"] * rows})
    pq.write_table(table, tmp_path / "t.parquet", data_page_version="2.0", compression="snappy")
    profile = run_json("profile", tmp_path / "t.parquet", "--key", "k")
    assert [(key["values"], key["rows"]) for key in profile["hot_keys"]] == [(["a"], 2 * rows), (["b"], rows)]
