"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from flask import Response

# Where a spreadsheet would see a formula begin. Some locales split cells at semicolons.
FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[-=+@\uff0d\uff1d\uff0b\uff20])")


def download(name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    """`name` may be a player's text: only its letters and digits go into the file's name."""
    file = "-".join(["dicewatch", *re.findall(r"\w+", name)]) + ".csv"
    plain = file.encode("ascii", "ignore").decode()
    whole = "" if plain == file else f"; filename*=UTF-8''{quote(file)}"
    headers = {"Content-Disposition": f'attachment; filename="{plain}"{whole}'}
    return Response(as_csv(columns, rows), mimetype="text/csv", headers=headers)


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    page = io.StringIO()
    page.write("\N{BYTE ORDER MARK}")  # without it, Excel garbles names that are not ASCII
    writer = csv.writer(page)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(FORMULA.sub("'", str(cell)) for cell in row)
        if page.tell() > 32_000:
            yield page.getvalue()
            page.seek(0)
            page.truncate()
    yield page.getvalue()
