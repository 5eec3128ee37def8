"""A table as people save it gives what the clean one does, or a message."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from benchmark.errors import UserError
from benchmark.models.writing import as_file
from benchmark.paths import EXAMPLE_TABLE
from benchmark.tasks.tabular import reading
from benchmark.tasks.tabular.cells import parsed
from benchmark.tasks.tabular.groups import groups_in
from benchmark.tasks.tabular.roles import Roles

CLEAN = pd.read_csv(EXAMPLE_TABLE, sep="\t").query("continent == 'Africa'").iloc[:144]
ROLES = Roles.of("country", "year", "lifeExp")
TEXT = CLEAN.to_csv(index=False)


def groups_of(folder, content, name="table.csv", roles=ROLES):
    path = folder / name
    content(path) if callable(content) else path.write_bytes(content.encode())
    (groups,) = groups_in(path, roles)
    return groups


def on_the_second_sheet(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Notes": ["Life expectancy"]}).to_excel(book, sheet_name="About")
        CLEAN.to_excel(book, sheet_name="Data")


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "tabs.txt": CLEAN.to_csv(index=False, sep="\t"),
        "bars.csv": CLEAN.to_csv(index=False, sep="|"),
        "spaces.dat": CLEAN.to_csv(index=False, sep=" "),
        "european.csv": CLEAN.to_csv(index=False, sep=";", decimal=","),
        "windows.CSV": "\ufeff" + TEXT.replace("\n", "\r\n"),
        "titled.csv": "Life expectancy, by country\n# from Gapminder\n\n" + TEXT + "\n,,,,,\n",
        "indexed.csv": CLEAN.to_csv(),
        "shuffled.csv": CLEAN.sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(index=False),
        "padded.csv": TEXT.replace("year,lifeExp", " Year , life exp").replace(",19", ", 19"),
        "trailing.csv": TEXT.replace("\n", ",\n").replace(",\n", "\n", 1),
        "quoted.csv": CLEAN.to_csv(index=False, quoting=1).replace('","', '", "'),
        "utf16.txt": lambda path: CLEAN.to_csv(path, sep="\t", encoding="utf-16"),
        "merged.xlsx": CLEAN.set_index(["country", "year"]).to_excel,
        "second.xlsx": on_the_second_sheet,
        "table.parquet": CLEAN.to_parquet,
        "indexed.parquet": CLEAN.set_index("country").to_parquet,
        "table.xlsx": lambda path: CLEAN.to_excel(path, index=False, startrow=2),
    }.items(),
    ids=lambda each: each if isinstance(each, str) and len(each) < 20 else "",
)
def test_it_is_read_as_the_clean_table(tmp_path, name, content):
    found = groups_of(tmp_path, content, name)
    assert found.digest == groups_of(tmp_path, TEXT, "clean.csv").digest
    assert (len(found.names), found.gaps) == (12, "")


def test_only_the_columns_in_use_decide_its_hash(tmp_path):
    def digest(**changes):
        return groups_of(tmp_path, CLEAN.assign(**changes).to_csv(), f"{[*changes]}.csv").digest

    assert digest() == digest(pop=1) != digest(lifeExp=CLEAN.lifeExp + 1e-3)


def test_names_with_signs_and_commas_and_groups_that_look_like_numbers_or_gaps(tmp_path):
    names = dict(zip(CLEAN.country.unique(), ["NA", "007", "7", "null"], strict=False))
    table = CLEAN.replace(names).rename(columns={"country": "# id", "lifeExp": "life, in years"})
    roles = Roles.of("# id", "year,pop", "life, in years")
    found = groups_of(tmp_path, table.to_csv(index=False), roles=roles)
    assert found.roles == Roles.of("# id", ["year", "pop"], "life, in years")
    assert set(names.values()) < set(found.names)


def test_one_name_in_two_spellings_is_joined_if_that_is_certain_and_else_pointed_out(tmp_path):
    text = TEXT.replace("Benin", "Be\u0301nin", 1).replace("Benin", "Bénin")
    found = groups_of(tmp_path, text.replace("Angola", "ANGOLA.", 1))
    assert len(found.names) == 13
    assert found.remarks == "'ANGOLA.' and 'Angola' look alike, and count as two."


def test_empty_cells_are_counted(tmp_path):
    table = CLEAN.astype(object)
    table.iloc[[0, 1], 3], table.iloc[1, 2], table.iloc[5, 0] = ["NA", ""], None, " "
    gaps = groups_of(tmp_path, table.to_csv(index=False)).gaps
    assert gaps.endswith(": 3 (1 in 'country', 1 in 'year', 2 in 'lifeExp').")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "−2", "3e2", "n/a"], [1234.5, -2, 300, np.nan]),
        (["1.234,5", "1 000", "0,25"], [1234.5, 1000, 0.25]),
        (["9:30", "10:00:30"], [34200, 36030]),
        (["1970-01-02", "1970-01-01T01:00+01:00"], [86400, 0]),
        (["02/01/1970", "13/01/1970"], [86400, 12 * 86400]),
        (["01/02/1970", "01/13/1970"], [86400, 12 * 86400]),
        (["2 Jan 1970", "1 Feb 1970"], [86400, 31 * 86400]),
        (pd.to_datetime(["1970-01-02", None]), [86400, np.nan]),
        (["0.000000000000000005", "1"], [5e-18, 1]),
        (["$10", "-$1,200.5"], [10, -1200.5]),
        (["5 mg", "12.5 mg"], [5, 12.5]),
        (["9:30 AM", "12:00 AM", "12:30 pm"], [34200, 0, 45000]),
        (["Jan 1970", "Feb 1970"], [0, 31 * 86400]),
        (["01/1970", "02/1970"], [0, 31 * 86400]),
        (["1970Q1", "1970-Q2", "Q2 1970"], [0, 90 * 86400, 90 * 86400]),
        (["JAN", "February", "dec"], [1, 2, 12]),
        ([19700101, 19700102], [0, 86400]),
        (pd.array([1, None], "int64[pyarrow]"), [1, np.nan]),
    ],
    ids=str,
)
def test_numbers_times_and_dates(cells, expected):
    np.testing.assert_array_equal(parsed(pd.Series(cells, name="x")).values, expected)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "12"], "Row 0 of 'x' holds '1,234', which can be read in two ways"),
        (["01/01/2024", "01/02/2024"], "Row 1 .* as 1 February 2024 .*x=%d/%m/%Y.* 2 January"),
        (["202312", "202401"], "as 202312 .*x=number.* or as 1 December 2023"),
        (["5 mg", "10 mg", "1 g"], "Row 2 of 'x' holds '1 g', which is not a number"),
        (["1", "2", "<0.1"], "Row 2 of 'x' holds '<0.1', which is not a number"),
        (["1", "inf"], "Row 1 .* not a number"),
        ([1, np.inf], "Row 1 .* not a finite number"),
        (["2024-01-31", "2024-02-31"], "Row 1 .* not a date"),
    ],
    ids=str,
)
def test_a_cell_that_is_unclear_is_named(cells, message):
    with pytest.raises(UserError, match=message):
        parsed(pd.Series(cells, name="x"))


WIDE = CLEAN.pivot(index="country", columns="year", values="lifeExp").to_csv()


@pytest.mark.parametrize(
    ("content", "roles", "message"),
    [
        (TEXT, Roles.of("country", "year", "lifeEx"), "Did you mean 'lifeExp'"),
        (TEXT, Roles.of("country", "year", "year"), "named twice"),
        (TEXT, Roles.of("country", "year", "continent"), "Row 2 of 'continent' holds 'Africa'"),
        (TEXT, Roles.of("continent", "year", "pop"), "needs 10 .* 'continent' gives 1. Group by"),
        ("A title\n" + TEXT.replace("45.685", "dead"), ROLES, "Row 4 of 'lifeExp' holds 'dead'"),
        (TEXT.replace("pop", "year"), ROLES, "Two columns are named 'year'"),
        (TEXT.replace('"', ""), ROLES, "line 122 has 7 cells, and the header 6"),
        (WIDE, ROLES, "Unknown column 'year'(.|\n)*wide"),
        (WIDE, Roles.of("country", "1952", "1957"), "wide"),
        ("\n", ROLES, "is empty"),
        ("country,year,lifeExp\n", ROLES, "no rows"),
        (TEXT.replace(",19", ",Year 19"), ROLES, "looks ordered.*year=text.*year=number"),
        (CLEAN.assign(lifeExp=CLEAN.year % 2).to_csv(), ROLES, "holds only 0 and 1"),
        (lambda path: None, ROLES, "There is no file"),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_a_table_that_cannot_be_used(tmp_path, content, roles, message):
    with pytest.raises(UserError, match=message):
        groups_of(tmp_path, content, roles=roles)


@pytest.mark.parametrize("name", ["table.xlsx", "table.parquet"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    with pytest.raises(UserError, match="cannot be read as a table"):
        groups_of(tmp_path, TEXT, name)


def test_a_long_table_is_read_in_parts_and_refused_past_the_limit(tmp_path, monkeypatch):
    expected = groups_of(tmp_path, TEXT).digest
    monkeypatch.setattr(reading, "ROWS_AT_ONCE", 50)
    assert groups_of(tmp_path, TEXT, "again.csv").digest == expected
    monkeypatch.setattr(reading, "MAX_ROWS", 143)
    with pytest.raises(UserError, match="more rows than the limit of 143"):
        groups_of(tmp_path, TEXT, "long.csv")


def test_text_stays_text_in_what_is_written(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "@x"], "id": ["007", "8"], "y": ["-1.5", ""]})
    path = tmp_path / "out.xlsx"
    assert as_file(table, path.with_suffix(".csv")).decode().splitlines() == [
        "'=name,id,y",
        "'=1+1,007,-1.5",
        "'@x,8,",
    ]
    table.attrs["separator"] = ","
    path.write_bytes(as_file(table, path))
    header, first, _ = openpyxl.load_workbook(path).active.rows
    assert [(cell.value, cell.data_type) for cell in (header[0], *first)] == [
        ("=name", "s"),
        ("=1+1", "s"),
        ("007", "s"),
        (-1.5, "n"),
    ]


SAVED = Path(__file__).with_name("tables")
GXY = Roles.of("g", "x", "y")


def days(*dates):
    return [pd.Timestamp(each).timestamp() for each in dates]


@pytest.mark.parametrize(
    ("name", "read", "x", "y"),
    [
        ("german_thousands.csv", {}, [0.5, 1.5, 2.5], [850, 990, 1120]),
        ("midnight_am.csv", {}, days("2024-01-15", "2024-01-16"), [10, 11]),
        ("percent_x.csv", {}, [5, 10, 20], [10, 11, 12]),
        ("yyyymmdd.csv", {}, days("2023-12-30", "2023-12-31", "2024-01-01"), [10, 11, 12]),
        ("month_dot_year.csv", {"x": "%m.%Y"}, days("2023-11", "2023-12", "2024-01"), [10, 11, 12]),
        ("may_first.csv", {}, days("2024-05-01", "2024-05-02"), [10, 11]),
        ("cp1252.csv", {}, [1, 2], [10, 11]),
        ("utf16.txt", {}, [1, 2], [10, 11]),
        ("r_write_table.txt", {}, [0, 1], [10, 11]),
    ],
)
def test_a_table_as_other_programs_save_it(name, read, x, y):
    (groups,) = groups_in(SAVED / name, Roles.of("g", "x", "y", read))
    assert groups.values[: len(x)].to_dict("list") == {"x": x, "y": y}
    assert (len(groups.names), groups.gaps) == (12, "")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("month_dot_year.csv", r"as 11.2023 .*x=number.* or as 1 November 2023 .*x=%m\.%Y"),
        ("ditto.tsv", "the quote .* in line 4 runs on"),
        ("space_aligned.txt", "line 4 has 3 cells, and the header 4"),
    ],
)
def test_a_table_that_could_be_misread_is_refused_by_its_place(name, message):
    with pytest.raises(UserError, match=message):
        groups_in(SAVED / name, GXY)


def test_a_german_column_that_nothing_settles_is_asked_about(tmp_path):
    text = (SAVED / "german_thousands.csv").read_text().replace(",5", "")
    with pytest.raises(UserError, match=r"as 1.12 .*y=number.* or as 1120 .*y=decimal-comma"):
        groups_of(tmp_path, text, roles=GXY)
    told = Roles.of("g", "x", "y", {"Y": "decimal comma"})
    assert groups_of(tmp_path, text, roles=told).values.y[2] == 1120


def test_text_that_looks_ordered_is_read_as_the_user_says(tmp_path):
    text = TEXT.replace(",19", ",Year 19").replace(",200", ",Year 200")
    for form, first in (("number", 1952), ("text", "Year 1952")):
        told = Roles.of("country", "year", "lifeExp", {"year": form})
        assert groups_of(tmp_path, text, roles=told).values.year[0] == first


def test_a_damaged_page_of_a_parquet_file_is_named(tmp_path):
    content = bytearray(CLEAN.to_parquet())
    content[4:200] = bytes(196)
    with pytest.raises(UserError, match="cannot be read as a table"):
        groups_of(tmp_path, lambda path: path.write_bytes(content), "table.parquet")
