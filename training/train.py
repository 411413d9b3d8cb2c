"""Rebuild the main-content model from WCXB's development split, or cross-validate the recipe.

python -m training.train PAGES            writes dsh_network/workers/convert/html/model.npz
python -m training.train PAGES --check    prints figures, each page read by a model that never saw its site
"""

import argparse
import zlib
from pathlib import Path

import numpy as np

from bench.quality import read_records, read_source, score, summary, table
from dsh_network.workers.convert.html import render_html
from dsh_network.workers.convert.html.model import MODEL_FILE, Model
from training.examples import Example, read_examples, site_of
from training.fit import fit

SEED = 0
FOLDS = 5


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def cross_validate(folder: Path, examples: list[Example]) -> str:
    models = [Model(fit([each for each in examples if fold_of(each.site) != fold], SEED)) for fold in range(FOLDS)]
    scored = []
    for record in read_records(folder):
        model = models[fold_of(site_of(record))]
        text = render_html(read_source(folder, record), record["url"], "markdown", model).text
        scored.append((record, score(text, record["text"])))
    return table(summary(scored))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path, metavar="PAGES", help="holds truth.jsonl.gz and html/")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if not (options.pages / "truth.jsonl.gz").is_file():
        parser.error(f"{options.pages} holds no truth.jsonl.gz")
    examples = read_examples(options.pages)
    if options.check:
        print(cross_validate(options.pages, examples))
    else:
        np.savez_compressed(MODEL_FILE, **fit(examples, SEED))


if __name__ == "__main__":
    main()
