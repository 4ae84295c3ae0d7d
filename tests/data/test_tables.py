import io
import json

import pytest
import toy
from openpyxl import Workbook

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.databases import read_database
from convlab_topk_dst.ontology.slots import Ontology, Slot

ONTOLOGY = Ontology([Slot("cafe", "name"), Slot("cafe", "place")])
ROWS = [{"name": "Café Uno, Mill Lane", "place": "park"}, {"name": "007"}]
CSV = 'Name,Phone,Place\n"Café Uno, Mill Lane",555,park\n007,,\n'
GRID = [["Our cafes"], [], [None, "Name", "Place"], [None, "Café Uno, Mill Lane", "park"], [None, "007"]]
MULTIWOZ_TAXIS = (
    b'[\n "taxi_colors" : ["black","white"],\n "taxi_types": ["toyota"],\n "taxi_phone": ["^[0-9]{10}$"]\n]'
)


def workbook(merge=None, **sheets):
    book, content = Workbook(), io.BytesIO()
    for title, grid in sheets.items():
        sheet = book.create_sheet(title)
        for row in grid:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(content)
    return content.getvalue()


def read(path, content):
    path.write_bytes(content)
    return list(read_database(path, ONTOLOGY, "cafe").values())


TABLES = {
    "plain.csv": CSV.encode(),
    "windows.CSV": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "titled.csv": "Our cafes;\n\nName;Place\nCafé Uno, Mill Lane;park\n;\n007;N/A\n".encode(),
    "unicode.tsv": "name\tplace\nCafé Uno, Mill Lane\tpark\n007\n".encode("utf-16"),
    "one.xlsx": workbook(Venues=GRID),
    "several.xlsx": workbook(Hotels=[["name"], ["Acorn"]], Cafes=GRID),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_read_as_people_keep_it(tmp_path, name):
    assert read(tmp_path / name, TABLES[name]) == ROWS


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    assert read(tmp_path / "cafes.xlsx", workbook("C4:C5", Venues=GRID))[1] == {"name": "007", "place": "park"}


BAD_TABLES = {
    "unquoted.csv": (b"name,place\nUno, Mill Lane,park\n", "line 2 .* more cells"),
    "open quote.csv": (b'name,place\n"Uno,park\nDue,market\n', "not valid CSV"),
    "headless.csv": (b"Uno,park\n", "no header"),
    "twice.csv": (b"name,Name\nUno,Due\n", "two columns"),
    "latin.csv": (CSV.encode("cp1252"), "save it as UTF-8"),
    "renamed.xlsx": (CSV.encode(), "no xlsx file"),
    "two.xlsx": (workbook(North=GRID, South=GRID), "sheets North, South"),
}


@pytest.mark.parametrize("name", BAD_TABLES)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, name):
    with pytest.raises(TrackerError, match=BAD_TABLES[name][1]):
        read(tmp_path / name, BAD_TABLES[name][0])


def corpus_with(databases):
    files = toy.files(train=4)
    del files["cafe_db.json"]
    return toy.corpus({**files, **databases})


@pytest.mark.parametrize(
    ("name", "content"),
    [("cafe_db.csv", CSV.encode()), ("cafe_db.xlsx", TABLES["several.xlsx"]), ("db.json", ROWS), ("TownDB.json", ROWS)],
    ids=range(4),
)
def test_a_data_sets_database_is_found_by_its_name_or_its_columns(name, content):
    assert corpus_with({name: content}).databases == {"cafe": ROWS, "bike": []}


@pytest.mark.parametrize("name", ["cafes_db.json", "db.json"])
def test_a_database_that_fits_no_one_domain_is_named(name, caplog):
    assert corpus_with({name: [{"place": "park"}]}).databases == {"cafe": [], "bike": []}
    assert f"{name} is not used" in caplog.text


def test_an_archive_as_convlab_writes_multiwoz_loads():
    state = {"hotel": {"name": "", "parking": ""}, "taxi": {"departure": ""}}
    files = toy.files_of([[("With parking.", {"hotel/parking": "yes"})]], state)
    files.update({"taxi_db.json": MULTIWOZ_TAXIS, "bus_db.json": [{"departure": "ely"}], "taxi-dbase.db": b"SQLite"})
    hotels = [{"name": "acorn", "parking": "Y", "location": [52.2, 0.1], "price": {"double": "75"}}]
    databases = toy.corpus({**files, "hotel_db.json": hotels}).databases
    assert databases == {"hotel": [{"name": "acorn", "parking": "yes"}], "taxi": []}
    with pytest.raises(TrackerError, match="hotel_db.json is truncated"):
        toy.corpus({**files, "hotel_db.json": json.dumps(hotels).encode()[:-5]})
