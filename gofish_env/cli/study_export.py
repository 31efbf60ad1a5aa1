"""`gofish serve --study FILE --export FOLDER`."""

from pathlib import Path

from tabulate import tabulate

from gofish_env.cli.moves import write_csv
from gofish_env.engine.record import record_text
from gofish_env.storage.files import check_writable, replacing, write_text
from gofish_env.text.words import counted, printable
from gofish_env.web.study.results import MEASURES, study_results


def export_study(data: Path, folder: Path, force: bool) -> None:
    results = study_results(data)
    tables = {folder / f"{name}.csv": getattr(results, name) for name in results._fields[:3]}
    records = {folder / "records" / f"{n}.json": each for n, each in enumerate(results.records)}
    check_writable([*tables, *records], force)
    for path, columns in tables.items():
        with replacing(path, force) as file:
            write_csv(columns, file)
    for path, record in records.items():
        write_text(path, record_text(record), force)

    summary = results.conditions
    shown = {"Condition": list(map(printable, summary["condition"]))}
    for name in "participants", "games", "left_out":
        shown[name.replace("_", " ").capitalize()] = summary[name].tolist()
    for name in MEASURES:
        figures = zip(summary[name], summary[f"{name}_low"], summary[f"{name}_high"], strict=True)
        shown[name.replace("_", " ").capitalize()] = [
            "" if None in each else "{:.2f} ({:.2f} to {:.2f})".format(*each) for each in figures
        ]
    print(tabulate(shown, headers="keys", disable_numparse=True))
    print("The intervals are 95%, over participants.")
    if summary["left_out"].any():
        print("Left out is each participant's game that was skipped or is unfinished.")
    print(f"Exported {counted(len(records), 'game')} to {folder}.")
