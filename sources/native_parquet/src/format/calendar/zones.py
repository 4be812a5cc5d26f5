#!/usr/bin/env python3
"""Prints zones.txt, given the path of Spark's spark-sql-api jar.

Spark's two tables give the whole shift between the calendars for each zone. Most of it is the same days
everywhere, so this keeps only the zone's own part, and checks that nothing is lost.
"""

import json
import sys
import zipfile
from collections import defaultdict

HEADER = """\
# Made by zones.py from the rebase tables of Apache Spark (Apache License 2.0), which derive from the IANA
# time zone database. Each line has: names | the zone's one offset in the legacy calendar | shifts for
# reading | shifts for writing. Shifts are a first one, then pairs of an instant and the shift from then on.
# All numbers are seconds."""


def table(jar, name):
    records = json.loads(jar.read(f"{name}-rebase-micros.json"))
    return {record["tz"]: list(zip(record["switches"], record["diffs"])) for record in records}


def own_part(steps, utc, offset):
    shift = steps[len(utc) - 1][1]
    assert steps[: len(utc)] == [(switch - offset, days + shift) for switch, days in utc]
    return [shift] + [number for step in steps[len(utc) :] for number in step]


with zipfile.ZipFile(sys.argv[1]) as jar:
    reading, writing = table(jar, "julian-gregorian"), table(jar, "gregorian-julian")
names = defaultdict(list)
for name in sorted(reading):
    offset = reading["UTC"][0][0] - reading[name][0][0]
    read = own_part(reading[name], reading["UTC"], offset)
    write = own_part(writing[name], writing["UTC"], offset - read[0])
    assert write[0] == -read[0]
    names["|".join(" ".join(map(str, part)) for part in ([offset], read, write))].append(name)
print(HEADER)
for numbers, alike in names.items():
    print(f"{' '.join(alike)}|{numbers}")
