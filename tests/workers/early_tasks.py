"""It imports no library, so that a process which has it may still fork."""

import faulthandler
import itertools

LOADED = []


def load():
    LOADED.append("loaded")


def behave(item):
    print("noise on standard output")
    if item == "crash":
        faulthandler._sigsegv()
    if item == "hang":
        sum(itertools.count())
    return LOADED
