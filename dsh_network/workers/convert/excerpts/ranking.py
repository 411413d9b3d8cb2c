"""Ranks passages for a query: BM25, with more for covering it, for its words in order and for its heading."""

import math
import re
from collections import defaultdict
from heapq import nlargest
from itertools import pairwise

from dsh_network.workers.convert.excerpts.passages import Passage
from dsh_network.workers.convert.excerpts.terms import MAX_QUERY_CHARS, Term, fold

# BM25's k1, set low: a passage with each word once should beat one that repeats a single word.
SATURATION = 0.4
# Added to a term's weight when the passage's heading has it; more when the passage starts with that heading, and
# more again when the heading is the whole query.
IN_HEADING = 0.3
OPENS_SECTION = 0.4
IS_HEADING = 1.5
# Added to the weight of two terms that follow each other as in the query.
IN_ORDER = 0.5
# The factor for the query exactly as it was typed.
VERBATIM = 1.5
# What a match inside a link's address is worth.
IN_ADDRESS = 0.2
# Only so many passages are read again for order.
SHORTLIST = 2000

_ADDRESS = re.compile(r"\]\([^\s()]*+")


def rank(text: str, passages: list[Passage], query: str, terms: list[Term]) -> list[tuple[float, Passage]]:
    """The passages that match, the best first, and the earlier of two that are as good."""
    whole = [fold(text[start:end]) for start, end, _ in passages]
    prose = [_ADDRESS.sub("", each) if "](" in each else each for each in whole]
    scores: dict[int, float] = defaultdict(float)
    covered: dict[int, float] = defaultdict(float)
    weights = []
    for term in terms:
        qualities = {
            index: quality
            for index, folded in enumerate(whole)
            if term.stem in folded and (quality := term.quality(prose[index]) or IN_ADDRESS * term.quality(folded))
        }
        matches = sum(qualities.values())
        weight = term.importance * math.log(1 + (len(passages) - matches + 0.5) / (matches + 0.5))
        weights.append(weight)
        for index, quality in qualities.items():
            count = prose[index].count(term.stem) or 1
            scores[index] += weight * quality * count * (1 + SATURATION) / (count + SATURATION)
            covered[index] += quality * term.importance

    neighbours = [
        (_in_order(first, second), IN_ORDER * (first_weight + second_weight))
        for (first, first_weight), (second, second_weight) in pairwise(zip(terms, weights, strict=True))
    ]
    phrase = " ".join(fold(query[:MAX_QUERY_CHARS]).split()).strip('"“”')
    ranked = []
    for index in sorted(nlargest(SHORTLIST, sorted(scores), key=lambda index: scores[index] * covered[index])):
        passage = passages[index]
        score = scores[index] + sum(bonus for pattern, bonus in neighbours if pattern.search(prose[index]))
        if heading := passage.heading:
            title, opens = fold(heading.title), passage.start == heading.start
            share = IN_HEADING + opens * (IS_HEADING if title == phrase else OPENS_SECTION)
            score += share * sum(weight * term.quality(title) for term, weight in zip(terms, weights, strict=True))
        if phrase in " ".join(whole[index].split()):
            score *= VERBATIM
        ranked.append((score * math.sqrt(covered[index]), passage))
    return sorted(ranked, key=lambda each: -each[0])


def _in_order(first: Term, second: Term) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(first.stem)}\w{{0,6}}?[\W_]{{0,4}}{re.escape(second.stem)}")
