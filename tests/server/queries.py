from django.db import connection


def count_queries(call, *arguments, **options):
    """Gives the call's result, and its number of statements but for the test's own savepoints."""
    statements = []

    def note(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        result = call(*arguments, **options)
    return result, sum("SAVEPOINT" not in sql for sql in statements)
