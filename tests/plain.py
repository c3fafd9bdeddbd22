"""The operations and both papers in plain Python: one member at a time, every partition scored afresh.

It shares no code with gpucd. With whole-number weights its qualities are the same to the bit.
"""

import itertools
import math
from collections import Counter

import networkx as nx

START, FLIP, LOCAL_SEARCH, RESTART, HUNT = range(5)
ONE = 2**32


def draw(key, counter):
    bits = (int(key) + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def stream(seed, member, generation, purpose):
    return draw(draw(seed, 0), member) ^ draw(0, generation * 256 + purpose)


def redraw(genes, key, nodes, probability):
    genes = list(genes)
    for node in nodes:
        gene, chance = divmod(draw(key, node), ONE)
        if chance < round(probability * ONE):
            genes[node] = gene
    return genes


def hunt(genes, leaders, key, a, crossover, mutation):
    moved = []
    for node, position in enumerate(genes):
        first, second, third = (draw(key, 3 * node + part) for part in range(3))
        total = 0.0
        for rank, leader in enumerate(leaders):
            r1, r2 = ((bits >> 21 * rank) % 2**21 / 2**21 for bits in (first, second))
            big_a, big_c = 2 * a * r1 - a, 2 * r2
            total += leader[node] - big_a * abs(big_c * leader[node] - position)
        gene = int(min(max(total / 3, 0), ONE - 1))
        if third // ONE < round(crossover * ONE):
            gene = position
        if third % ONE < round(mutation * ONE):
            gene = first // ONE
        moved.append(gene)
    return moved


class Landscape:
    """A NetworkX graph on the nodes 0 to n - 1, and an objective."""

    def __init__(self, graph, sizes=None, factor=1.0):
        self.graph, self.n, self.factor = graph, len(graph), factor
        self.neighbours = [sorted(set(graph[node]) - {node}) for node in range(self.n)]
        self.offsets = [0, *itertools.accumulate(map(len, self.neighbours))]
        self.sizes = [[graph.degree(node, "weight") for node in range(self.n)]] if sizes is None else sizes.tolist()

    def link(self, node, gene):
        options = self.neighbours[node]
        return options[gene * len(options) // ONE] if options else node

    def pieces(self, pairs):
        sets = nx.utils.UnionFind(range(self.n))
        for pair in pairs:
            sets.union(*pair)
        return [sets[node] for node in range(self.n)]

    def decode(self, genes):
        return self.pieces((node, self.link(node, gene)) for node, gene in enumerate(genes))

    def split(self, labels):
        return self.pieces((u, v) for u, v in self.graph.edges if labels[u] == labels[v])

    def quality(self, labels):
        edges = list(self.graph.edges(data="weight", default=1))
        internal = sum(weight for u, v, weight in edges if labels[u] == labels[v])
        outs, ins = Counter(), Counter()
        for label, out_size, in_size in zip(labels, self.sizes[0], self.sizes[-1], strict=True):
            outs[label] += out_size
            ins[label] += in_size
        pairs = sum(outs[label] * ins[label] for label in outs)
        return internal / sum(edge[2] for edge in edges) - self.factor * (pairs / (outs.total() * ins.total()))

    def fitness(self, genes):
        return self.quality(self.decode(genes))

    def random_genome(self, key):
        return redraw([0] * self.n, key, range(self.n), 1)

    def spin(self, node, key, roulette):
        for attempt in itertools.count():
            gene, chance = divmod(draw(key, attempt), ONE)
            if not len(roulette) or chance <= roulette[self.offsets[node] + gene * len(self.neighbours[node]) // ONE]:
                return gene

    def climb(self, genes, key, steps, changes, roulette=()):
        start, stride = (fraction * self.n // ONE for fraction in divmod(int(key), ONE))
        stride = next(s for s in itertools.count(stride) if math.gcd(s, self.n) == 1)
        genes, fitness = list(genes), self.fitness(genes)
        for step in range(steps):
            trial = list(genes)
            for turn in range(step * changes, (step + 1) * changes):
                node = (start + (turn + 1) * stride) % self.n
                gene = self.spin(node, draw(key, turn), roulette) if self.neighbours[node] else 0
                if self.link(node, gene) != self.link(node, trial[node]):
                    trial[node] = gene
            if (trial_fitness := self.fitness(trial)) >= fitness:
                genes, fitness = trial, trial_fitness
        return genes

    def propagate(self, labels):
        def weight(u, v):
            return self.graph[u][v].get("weight", 1)

        importance = [sum(weight(u, v) for v in self.neighbours[u]) for u in range(self.n)]
        loop_free = nx.from_dict_of_lists(dict(enumerate(self.neighbours)))
        colours = nx.greedy_color(loop_free, lambda graph, _: sorted(graph, key=lambda node: draw(0, node)))
        labels, before = list(labels), None
        while labels != before:
            before = list(labels)
            for node in sorted(colours, key=colours.get):
                votes = Counter({labels[node]: 0})
                for other in self.neighbours[node]:
                    votes[labels[other]] += weight(node, other) * importance[other]
                labels[node] = max(votes, key=votes.get)
        return labels


def bsodcs(land, settings, seed, roulette):
    """Algorithm 1, with a real taboo list. Returns the labels, the history and the number of restarts."""
    n, flip = land.n, settings.flip
    reference = land.random_genome(stream(seed, 0, 0, START))
    taboo, chances, restarts = [reference], settings.limit, 0
    history = [land.fitness(reference)]
    for iteration in range(settings.iterations):
        dance = []
        for k in range(settings.bees):
            if k < flip:
                span = range(k, n, flip), 1
            elif k < 2 * flip:
                span = range((k - flip) * n // flip, (k - flip + 1) * n // flip), 1
            else:
                span = range(n), 1 / flip
            bee = redraw(reference, stream(seed, k, iteration, FLIP), *span)
            dance.append(land.climb(bee, stream(seed, k, iteration, LOCAL_SEARCH), settings.neighbours, 2, roulette))
        if max(map(land.fitness, dance)) > max(map(land.fitness, taboo)):
            reference, chances = max(dance, key=land.fitness), settings.limit
        elif chances > 0:
            chances -= 1
        else:
            reference, chances = land.random_genome(stream(seed, 0, iteration, RESTART)), settings.limit
            restarts += 1
        taboo.append(reference)
        history.append(max(map(land.fitness, taboo)))
    return land.decode(max(taboo, key=land.fitness)), history, restarts


def gwo_lp(land, settings, seed):
    """Returns the labels, the history, and whether label propagation was kept."""
    pack = [land.random_genome(stream(seed, k, 0, START)) for k in range(settings.wolves)]
    history, best = [land.fitness(pack[0])], max(pack, key=land.fitness)
    for iteration in range(settings.iterations):
        leaders = sorted(pack, key=land.fitness, reverse=True)[:3]
        a = 2 * (1 - iteration / settings.iterations)
        for k, wolf in enumerate(pack):
            key = stream(seed, k, iteration, HUNT)
            trial = hunt(wolf, leaders, key, a, settings.crossover, settings.mutations / land.n)
            trial = land.climb(trial, stream(seed, k, iteration, LOCAL_SEARCH), settings.local_steps, 1)
            pack[k] = max(wolf, trial, key=land.fitness)
        best = max(best, *pack, key=land.fitness)
        history.append(land.fitness(best))
    labels = land.decode(best)
    final = max(labels, land.split(land.propagate(labels)), key=land.quality)
    return final, [*history[:-1], land.quality(final)], final is not labels
