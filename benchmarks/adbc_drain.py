"""Drains a query with PostgreSQL's ADBC driver. Prints the nanoseconds, without connecting, and the rows."""

import ctypes
import sys
import time

import adbc_driver_postgresql
from adbc_driver_manager import AdbcConnection, AdbcStatement

Release = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
GetNext = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)


class ArrowArray(ctypes.Structure):
    _fields_ = [
        ("length", ctypes.c_int64),
        ("unread", ctypes.c_int64 * 7),
        ("release", Release),
        ("private_data", ctypes.c_void_p),
    ]


class ArrowArrayStream(ctypes.Structure):
    _fields_ = [("get_schema", ctypes.c_void_p), ("get_next", GetNext)]


def drain(address):
    get_next = ArrowArrayStream.from_address(address).get_next
    rows = 0
    while True:
        batch = ArrowArray()
        if get_next(address, ctypes.byref(batch)) != 0:
            sys.exit("The driver failed")
        if not batch.release:
            return rows
        rows += batch.length
        batch.release(ctypes.byref(batch))


uri, query = sys.argv[1:]
with adbc_driver_postgresql.connect(uri) as database, AdbcConnection(database) as connection:
    with AdbcStatement(connection) as statement:
        statement.set_sql_query(query)
        start = time.perf_counter_ns()
        stream, _ = statement.execute_query()
        rows = drain(stream.address)
        print(time.perf_counter_ns() - start, rows)
        stream.release()
