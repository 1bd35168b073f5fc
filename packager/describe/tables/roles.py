"""Tells the dataset from the results, logs and examples beside it, by the words in paths and column names."""

from enum import IntEnum

from packager.describe.tables.names import stem_of, words_of
from packager.describe.tables.pictures import picture_columns
from packager.profile import TableProfile


class Role(IntEnum):
    """The first is the likeliest to be what a reviewer wants to load."""

    DECLARED = 0
    DATA = 1
    OTHER = 2
    EXAMPLES = 3
    RESULTS = 4


def _words(text: str) -> frozenset[str]:
    return frozenset(form for word in text.split() for form in (word, f"{word}s"))


_RESULTS = _words("result output log pred prediction metric submission leaderboard")
_RESULT_FOLDERS = _words(
    "run experiment analysis analyses checkpoint wandb baseline ablation generation response score figure plot out"
)
_RESULT_COLUMNS = _words(
    "pred prediction predicted_answer predicted_label model_output model_answer model_response loss train_loss"
    " val_loss eval_loss epoch accuracy acc"
)
_EXAMPLES = _words("example sample demo toy dummy debug template fixture")
_EXAMPLE_FOLDERS = _words("config doc asset prompt supplemental supplementary script notebook") | {"tests"}
_DATA_FOLDERS = _words("data dataset benchmark corpus task")


def is_in_data_folder(path: str) -> bool:
    return not _DATA_FOLDERS.isdisjoint(words_of(path.rpartition("/")[0]))


def role_of(table: TableProfile) -> Role:
    folder, _, name = stem_of(table.path).rpartition("/")
    folders, own = set(words_of(folder)), set(words_of(name))
    columns = {"_".join(words_of(column.name)) for column in table.columns}
    if folders & _RESULT_FOLDERS or (folders | own) & _RESULTS or columns & _RESULT_COLUMNS:
        return Role.RESULTS
    if folders & _EXAMPLE_FOLDERS or (folders | own) & _EXAMPLES:
        return Role.EXAMPLES
    return Role.DATA if is_in_data_folder(table.path) or picture_columns(table) else Role.OTHER
