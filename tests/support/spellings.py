"""Write a network's facts in each layout, spelling and format that the importer claims."""

import csv
import io
import json
import zipfile

import networkx as nx
import openpyxl
import py7zr
import pyarrow as pa
import pyarrow.parquet

NUMBERS = {
    "plain": lambda n: f"{n:g}",
    "decimal comma": lambda n: f"{n:g}".replace(".", ","),
    "two places": lambda n: f"{n:.2f}",
    "exponent": lambda n: f"{n:.1E}",
    "signed": lambda n: f"+{n:g}",
    "full width": lambda n: f"{n:g}".translate({ord("0") + d: 0xFF10 + d for d in range(10)}),
    "out of": lambda n: f"{n:g}/10",
    "years": lambda n: f"{n:g} years",
}
MAPS = {
    "json": json.dumps,
    "python": repr,
    "records": lambda held: json.dumps([{"name": s, "level": n} for s, n in held.items()]),
    "pairs": lambda held: repr(list(held.items())),
    "hstore": lambda held: ", ".join(f'"{s}"=>"{n}"' for s, n in held.items()),
    "colons": lambda held: "; ".join(f"{s}: {n}" for s, n in held.items()),
    "brackets": lambda held: "|".join(f"{s} ({n})" for s, n in held.items()),
}
LISTS = {
    "semicolons": "; ".join,
    "bars": "|".join,
    "lines": "\n".join,
    "json": json.dumps,
    "python": repr,
    "numpy": lambda items: f"[{' '.join(map(repr, items))}]",
    "r": lambda items: f"c({', '.join(map(json.dumps, items))})" if items else "",
    "postgres": lambda items: "{" + ",".join(f'"{each}"' for each in items) + "}",
}
DATES = ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d")


def skills_of(held):
    return sorted({skill for each in held.values() for skill in each})


def long(held, number):
    rows = [[p, s, number(n)] for p, each in held.items() for s, n in each.items()]
    return [["Employee ID", "Competency", "Rating"], *rows]


def wide(held, number):
    cells = [[number(e[s]) if s in e else "" for s in skills_of(held)] for e in held.values()]
    return [["Login", *skills_of(held)], *([p, *row] for p, row in zip(held, cells, strict=True))]


def across(held, number):
    header, *rows = map(list, zip(*wide(held, number), strict=True))
    return [["Skill", *header[1:]], *rows]


def numbered(held, number):
    most = max(2, *map(len, held.values()))
    header = [f"{word} {n + 1}" for n in range(most) for word in ("Skill", "Level")]
    rows = [[p, *(c for s, n in each.items() for c in (s, number(n)))] for p, each in held.items()]
    return [["id", *header], *(row + [""] * (1 + 2 * most - len(row)) for row in rows)]


def mapped(spell):
    return lambda held, _: [["id", "skills"], *([p, spell(each)] for p, each in held.items())]


SKILL_LAYOUTS = {
    "long": long,
    "wide": wide,
    "across": across,
    "numbered": numbered,
    **{name: mapped(spell) for name, spell in MAPS.items()},
}


def delimited(separator, indexed=False):
    def saved(rows):
        out = io.StringIO()
        body = ([n, *row] if indexed else row for n, row in enumerate(rows[1:]))
        csv.writer(out, delimiter=separator).writerows([rows[0], *body])
        return ".csv", out.getvalue().encode()

    return saved


def xlsx(rows, merged=()):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Sheet1"
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(out)
    return ".xlsx", out.getvalue()


def parquet(rows):
    return ".parquet", parquet_of(pa.table(list(map(list, zip(*rows[1:], strict=True))), rows[0]))


def parquet_of(table):
    pyarrow.parquet.write_table(table, out := io.BytesIO())
    return out.getvalue()


TABLE_FORMATS = {
    "commas": delimited(","),
    "semicolons": delimited(";"),
    "tabs": delimited("\t"),
    "row numbers": delimited(",", indexed=True),
    "xlsx": xlsx,
    "parquet": parquet,
}


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def seven_zipped(files, **options):
    with py7zr.SevenZipFile(out := io.BytesIO(), "w", **options) as archive:
        for name, content in files.items():
            archive.writestr(content, name)
    return out.getvalue()


PACKINGS = {
    "none": lambda files: files,
    "zip": lambda files: {"all.zip": zipped({f"export/{n}": c for n, c in files.items()})},
    "7z": lambda files: {"all.7z": seven_zipped(files)},
}


def graph_file(kind, names, held, links, spell):
    graph, out = nx.Graph(links), io.BytesIO()
    for person, name in names.items():
        graph.add_node(person, name=name, skills=spell(held.get(person, {})))
    getattr(nx, f"write_{kind}")(graph, out)
    return {f"g.{kind}": out.getvalue()}
