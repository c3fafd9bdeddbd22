"""The incidence product for a tile of members, as vector instructions.

Numba vectorises neither a transposition nor a short inner loop whose sums outlive it, so these two are written
in LLVM's terms. LLVM maps the vectors to whatever the processor has.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16  # a node's labels in a tile fill one cache line
SQUARE = 4


def _arrays(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    return [context.make_array(kind)(context, builder, value) for kind, value in zip(kinds, values, strict=True)]


@intrinsic  # type: ignore[untyped-decorator]
def transpose_square(_: Any, labels: Any, tile: Any, lane: Any, node: Any) -> Any:
    """tile[node + i, lane + j] = labels[lane + j, node + i] for i and j below SQUARE. Both are contiguous uint32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (labels, tile), (lane, node) = _arrays(context, builder, signature.args[:2], arguments[:2]), arguments[2:]
        row_type = ir.VectorType(ir.IntType(32), SQUARE)

        def rows_at(array: Any, row: Any, column: Any, width: Any) -> list[Any]:
            offsets = (builder.add(builder.mul(builder.add(row, row.type(i)), width), column) for i in range(SQUARE))
            return [builder.bitcast(builder.gep(array.data, [offset]), row_type.as_pointer()) for offset in offsets]

        rows = [
            builder.load(row, align=4) for row in rows_at(labels, lane, node, builder.extract_value(labels.shape, 1))
        ]
        halves = row_type([0, 4, 1, 5]), row_type([2, 6, 3, 7])
        for _ in range(2):  # interleaving twice transposes
            rows = [builder.shuffle_vector(rows[i], rows[i + 2], half) for i in range(2) for half in halves]
        for row, target in zip(rows, rows_at(tile, node, lane, node.type(LANES)), strict=True):
            builder.store(row, target, align=4)
        return context.get_dummy_value()

    return numba.void(labels, tile, numba.int64, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def sum_internal_weights(_: Any, tile: Any, tails: Any, heads: Any, weights: Any, sums: Any) -> Any:
    """sums[lane] = the total of weights[edge] where tile[tails[edge], lane] == tile[heads[edge], lane].

    `tile` is uint32 [n, LANES] and `sums` int64 [LANES]. Empty weights count as 1.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile, tails, heads, weights, sums = _arrays(context, builder, signature.args, arguments)
        narrow, wide = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.IntType(64), LANES)

        def element(array: Any, index: Any) -> Any:
            return builder.load(builder.gep(array.data, [index]))

        def labels_at(ends: Any, edge: Any) -> Any:
            node = builder.zext(element(ends, edge), ir.IntType(64))
            first = builder.gep(tile.data, [builder.mul(node, node.type(LANES))])
            return builder.load(builder.bitcast(first, narrow.as_pointer()), align=4)

        def weight_in_all_lanes(edge: Any) -> Any:
            one_lane = builder.insert_element(wide(None), element(weights, edge), ir.IntType(32)(0))
            return builder.shuffle_vector(one_lane, one_lane, narrow(None))

        def reduce(kind: Any, term: Any) -> Any:
            total = cgutils.alloca_once_value(builder, kind(None))
            with cgutils.for_range(builder, tails.nitems) as loop:
                internal = builder.icmp_unsigned("==", labels_at(tails, loop.index), labels_at(heads, loop.index))
                added = builder.select(internal, term(loop.index), kind(None))
                builder.store(builder.add(builder.load(total), added), total)
            return builder.load(total)

        result = builder.bitcast(sums.data, wide.as_pointer())
        with builder.if_else(cgutils.is_not_null(builder, weights.nitems)) as (weighted, unweighted):
            with weighted:
                builder.store(reduce(wide, weight_in_all_lanes), result, align=8)
            with unweighted:
                builder.store(builder.zext(reduce(narrow, lambda _: narrow([1] * LANES)), wide), result, align=8)
        return context.get_dummy_value()

    return numba.void(tile, tails, heads, weights, sums), generate
