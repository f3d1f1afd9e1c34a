"""The steps of a Dask computation after which rows have no fixed order.

A shuffle on disk or between workers keeps rows in their order of arrival. In the others the order
depends on the partitions, which Dask's optimiser cuts to suit the columns that are asked for.
"""

import re
from typing import Any

# Dask names a step's results after its class. Sorts, joins and groupings all lower to these.
_SHUFFLE = re.compile(r"((simple|task|disk|p2p)shuffle|hashjoinp2p|broadcastjoin)-")


def shuffles(collection: Any) -> frozenset[str]:
    """Return the names of the shuffles that the rows of a Dask collection pass through."""
    graph = collection.__dask_graph__()
    layers = [graph]
    if hasattr(graph, "layers"):  # a layer that is still symbolic works block by block
        layers = [layer for layer in graph.layers.values() if layer.is_materialized()]
    names = {key[0] for layer in layers for key in layer if isinstance(key, tuple)}
    return frozenset(name for name in names if isinstance(name, str) and _SHUFFLE.match(name))
