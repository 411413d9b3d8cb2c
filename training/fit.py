"""Fitting the network's weights."""

import numpy as np
import torch
from torch.nn import functional

from dsh_network.workers.convert.html.features import TAGS, Features
from dsh_network.workers.convert.html.model import word_rows
from dsh_network.workers.convert.html.network import Operations, scores
from training.examples import Example, common_words

WORD_WIDTH = 12
WIDTH = 32
BRIEF_WIDTH = 12
SIGNS = 4

EPOCHS = 8
PAGES_PER_STEP = 8
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.1
# The weights that ship are a running average of the last steps'.
AVERAGING = 0.995
DROPOUT = 0.15
WORD_DROPOUT = 0.25
# These shares of the pages lose all their names, or all their text's words, so that the network copes with pages
# that have no class names and with other languages.
NAMELESS = 0.15
WORDLESS = 0.25
# Losing content is worse than keeping noise: recall counts this many times as much as precision.
RECALL_WEIGHT = 1.5
LABEL_WEIGHT = 0.5
# Learning to tell a page's type teaches what is content on it.
TYPE_WEIGHT = 0.1
TYPES = ("article", "service", "product", "collection", "forum", "listing", "documentation")

# When pages are joined into a batch, each index moves by the length of what it points into.
POINTS_INTO = {
    "words": "phrase_start phrase_end",
    "phrase_start": "box_name block_opening group_genre",
    "box_tag": "block_boxes_start block_boxes_end group_boxes_start group_boxes_end",
    "block_group": "block_previous block_next block_heading block_first group_start group_end",
    "group_start": "block_group group_parent group_root groups_by_start group_opened group_closed",
}


class TorchOperations(Operations):
    def rows(self, values, numbers):
        return values.index_select(0, numbers)

    def join(self, *parts):
        return torch.cat(parts, 1)

    def running(self, values):
        return functional.pad(values.T.cumsum(1).T, (0, 0, 1, 0))

    def relu(self, values):
        return values.relu() * ((torch.rand(values.shape) > DROPOUT) / (1 - DROPOUT))

    def tanh(self, values):
        return values.tanh()


def fit(examples: list[Example], seed: int) -> dict[str, np.ndarray]:
    """The arrays of a model file."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    vocabulary = common_words(examples)
    renumbered = word_rows(vocabulary).astype(np.intp)
    weights = _initial_weights(len(vocabulary) + 1, examples[0].features)
    average = {name: each.detach().clone() for name, each in weights.items()}
    steps = len(examples) // PAGES_PER_STEP
    optimiser = torch.optim.AdamW(weights.values(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=EPOCHS * steps, pct_start=0.1, div_factor=5, final_div_factor=2
    )
    for _ in range(EPOCHS):
        for chosen in np.array_split(random.permutation(len(examples)), steps):
            batch = [examples[index] for index in chosen]
            joined = _joined([_thinned(each.features, renumbered, random) for each in batch])
            optimiser.zero_grad()
            odds, groups = scores(joined, weights, TorchOperations())
            types = torch.tensor([TYPES.index(each.type) for each in batch])
            type_loss = functional.cross_entropy(groups[joined.group_root.unique()] @ weights["type"], types)
            (_loss(odds, batch) + TYPE_WEIGHT * type_loss).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            schedule.step()
            for name, each in weights.items():
                average[name].lerp_(each.detach(), 1 - AVERAGING)
    arrays = {name: each.numpy().astype(np.float16) for name, each in average.items()}
    return arrays | {"vocabulary": vocabulary}


def _initial_weights(vocabulary: int, page: Features) -> dict[str, torch.Tensor]:
    layers = {
        "block": (3 * WORD_WIDTH + page.block_measures.shape[1], WIDTH),
        "up": (WIDTH + 2 * WORD_WIDTH + page.group_measures.shape[1], WIDTH),
        "down": (3 * WIDTH + BRIEF_WIDTH + WORD_WIDTH, WIDTH),
        "signs": (WIDTH, SIGNS),
        "mix": (2 * WIDTH + 3 * BRIEF_WIDTH + SIGNS, WIDTH),
        "score": (WIDTH, 1),
    }
    plain = {"inherit": (WIDTH, BRIEF_WIDTH), "brief": (WIDTH, BRIEF_WIDTH), "type": (WIDTH, len(TYPES))}
    weights = {name: torch.randn(shape) * shape[0] ** -0.5 for name, shape in (layers | plain).items()}
    weights |= {f"{name}_bias": torch.zeros(shape[1]) for name, shape in layers.items()}
    weights["words"] = torch.randn(vocabulary, WORD_WIDTH) * 0.02
    weights["tags"] = torch.randn(TAGS + 1, WORD_WIDTH) * 0.02
    return {name: each.requires_grad_() for name, each in weights.items()}


def _thinned(page: Features, renumbered: np.ndarray, random: np.random.Generator) -> Features:
    words = renumbered[page.words]
    words[random.random(len(words)) < WORD_DROPOUT] = 0
    first_opening, genre = page.block_opening[0], page.group_genre[0]
    if random.random() < WORDLESS:
        words[page.phrase_start[first_opening] :] = 0
    phrase_end = page.phrase_end
    if random.random() < NAMELESS:
        phrase_end = np.concatenate((page.phrase_start[:genre], phrase_end[genre:]))
    if random.random() < NAMELESS:
        words[page.phrase_start[genre] : page.phrase_end[genre]] = 0
    return page._replace(words=words, phrase_end=phrase_end)


def _joined(pages: list[Features]) -> Features:
    fields = {name: [getattr(page, name) for page in pages] for name in Features._fields}
    for target, names in POINTS_INTO.items():
        offsets = np.cumsum([0] + [len(getattr(page, target)) for page in pages[:-1]])
        for name in names.split():
            fields[name] = [each + offset for each, offset in zip(fields[name], offsets, strict=True)]
    return Features(**{name: torch.from_numpy(np.concatenate(parts)) for name, parts in fields.items()})


def _loss(odds: torch.Tensor, batch: list[Example]) -> torch.Tensor:
    """The benchmark's own measure, made smooth, and the blocks' labels to steady it."""
    total = torch.zeros(())
    for page, example in zip(odds.split([len(each.label) for each in batch]), batch, strict=True):
        kept = page.sigmoid()
        block, word, times = torch.from_numpy(example.found)
        wanted = torch.from_numpy(example.wanted)
        size = torch.from_numpy(example.size)
        shared = torch.zeros(len(wanted)).index_add(0, word, kept.index_select(0, block) * times).minimum(wanted).sum()
        total -= (1 + RECALL_WEIGHT) * shared / (RECALL_WEIGHT * wanted.sum() + kept @ size)
        weight = (size + 1) ** 0.7
        total += LABEL_WEIGHT * functional.binary_cross_entropy_with_logits(
            page, torch.from_numpy(example.label), weight / weight.sum(), reduction="sum"
        )
    return total / len(batch)
