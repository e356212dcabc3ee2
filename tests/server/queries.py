from contextlib import contextmanager

from django.db import connection


@contextmanager
def statements():
    """Collects the SQL that runs, prepared statements included."""
    found = []

    def note(execute, sql, *rest):
        found.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        yield found


def count_queries(call, *arguments, **options):
    """Gives the call's result, and its number of statements but for the test's own savepoints."""
    with statements() as found:
        result = call(*arguments, **options)
    return result, sum("SAVEPOINT" not in sql for sql in found)
