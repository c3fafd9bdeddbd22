"""Whole processes of every function and command, on small and large inputs of many shapes, beside the fastest peer."""


def main() -> None:
    from bench.wide import table  # not at the top, since the timed processes import this package too

    table.main()
