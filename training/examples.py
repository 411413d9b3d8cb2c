"""WCXB's pages as training examples: features, and for each block how much of it is in the page's main text."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from publicsuffixlist import PublicSuffixList

from bench.quality import WORD, read_records, read_source
from dsh_network.workers.convert.html.features import Features, features
from dsh_network.workers.convert.html.page import Page, cut
from dsh_network.workers.convert.html.write import Writer
from dsh_network.workers.convert.markdown import READY

# A block's words are matched with the main text in runs of this many.
SHINGLE = 4
# A word is learned only if this many sites use it, so that none stands for a single site.
MIN_SITES_FOR_NAME = 8
MIN_SITES_FOR_TEXT = 25
# A page whose blocks hold less of the main text than this was captured without it, and has nothing to teach.
MIN_REACHABLE = 0.5

SUFFIXES = PublicSuffixList()


@dataclass
class Example:
    id: str
    site: str
    type: str
    features: Features
    label: np.ndarray
    size: np.ndarray  # each block's number of words
    wanted: np.ndarray  # how often the main text has each of its words
    found: np.ndarray  # three rows: a block, one of those words, how often the block has it


def site_of(record: dict) -> str:
    host = urlsplit(record["url"]).hostname or record["id"]
    return SUFFIXES.privatesuffix(host) or host


def read_examples(folder: Path) -> list[Example]:
    examples = []
    for record in read_records(folder):
        page, layout = cut(Page(read_source(folder, record), record["url"]), menus=False)
        truth = WORD.findall(record["text"].lower())
        if len(layout.texts) < 2 or not truth:
            continue
        writer = Writer(layout, page.links, [])
        blocks = [
            WORD.findall("".join(text for text, style, _ in writer.runs(block) if not style & READY).lower())
            for block in range(len(layout.texts))
        ]
        wanted = Counter(truth)
        if (Counter(word for words in blocks for word in words) & wanted).total() < MIN_REACHABLE * len(truth):
            continue
        place = {word: index for index, word in enumerate(wanted)}
        found = [
            (block, place[word], times)
            for block, words in enumerate(blocks)
            for word, times in Counter(words).items()
            if word in place
        ]
        arrays = features(layout, page.title, page.genre())
        size = np.array([len(words) for words in blocks], np.float32)
        label = _labels(blocks, truth, record["text"], arrays)
        counts = np.array(list(wanted.values()), np.float32)
        examples.append(
            Example(record["id"], site_of(record), record["type"], arrays, label, size, counts, np.array(found).T)
        )
    return examples


def common_words(examples: list[Example]) -> np.ndarray:
    in_names, in_texts = defaultdict(set), defaultdict(set)
    for example in examples:
        page = example.features
        for word in page.words[: page.phrase_start[page.block_opening[0]]].tolist():
            in_names[word].add(example.site)
        for word in page.words[page.phrase_start[page.block_opening[0]] :].tolist():
            in_texts[word].add(example.site)
    names = {word for word, sites in in_names.items() if len(sites) >= MIN_SITES_FOR_NAME}
    texts = {word for word, sites in in_texts.items() if len(sites) >= MIN_SITES_FOR_TEXT}
    return np.array(sorted(names | texts), np.int32)


def _labels(blocks: list[list[str]], truth: list[str], text: str, arrays: Features) -> np.ndarray:
    shingles = set(_shingles(truth))
    lines = Counter(tuple(WORD.findall(line)) for line in text.lower().splitlines())
    stream = [word for words in blocks for word in words]
    covered = np.zeros(len(stream))
    for index, shingle in enumerate(_shingles(stream)):
        if shingle in shingles:
            covered[index : index + SHINGLE] = 1
    size = np.array([len(words) for words in blocks])
    ends = size.cumsum()
    label = np.array([covered[end - n : end].mean() if n else 0 for n, end in zip(size, ends, strict=True)], np.float32)
    copies = Counter(map(tuple, blocks))
    for block, words in enumerate(map(tuple, blocks)):
        if words and lines[words] >= copies[words]:
            label[block] = 1
    # A picture or a rule belongs as much as the nearest text around it.
    for block in (size == 0).nonzero()[0]:
        group = arrays.block_group[block]
        while not size[around := slice(arrays.group_start[group], arrays.group_end[group])].any():
            group = arrays.group_parent[group]
        label[block] = np.average(label[around], weights=size[around])
    return label


def _shingles(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[shift:] for shift in range(SHINGLE)), strict=False))
