"""A file for each engine, named by its id, with one `DRIVER`."""

import functools
import importlib

from dsh_network.workers.search.driver import Driver


@functools.cache
def driver_for(engine_id: str) -> Driver:
    driver: Driver = importlib.import_module(f"{__name__}.{engine_id.replace('-', '_')}").DRIVER
    return driver
