"""The block-wise merge of two partitions."""

import numpy as np

from gpucd.backend import Floats, Matrix
from gpucd.cuda.context import Context


def merged(context: Context, labels: Matrix, others: Matrix, factors: Floats) -> Matrix:
    members, zeros = len(labels), context.cupy.zeros
    parents, own, other = context.forest(members), context.empty(members), context.empty(members)
    for given, relabelled in ((labels, own), (others, other)):
        firsts = zeros((members, context.n), np.uint32)
        context.per_cell("find_firsts", members, labels=given, firsts=firsts)
        context.per_cell("join_firsts", members, labels=given, firsts=firsts, relabelled=relabelled, parents=parents)
    by_block = {"blocks": context.roots(parents), "changes": zeros((members, context.n, 2), np.int64)}
    context.per_edge("sum_weight_changes", members, own=own, other=other, **by_block)
    for sign, side in ((1, other), (-1, own)):
        context.per_cell("sum_pair_changes", members, totals=context.totals(side), sign=sign, **by_block)
    context.per_cell("take_blocks", members, own=own, other=other, factors=context.upload(factors), **by_block)
    return own
