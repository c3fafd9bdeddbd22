import pytest
from scipy import sparse

from gpucd import InputError, read_graph


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and read the file."""

    def save_and_read(content, name="edges.txt", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, **options)

    return save_and_read


@pytest.fixture
def refusal(read):
    """The message for a file that must be refused, which is one line and starts with the file's path."""

    def message(content, name="edges.txt", **options):
        with pytest.raises(InputError) as caught:
            read(content, name, **options)
        path, cause = str(caught.value).split(f"{name}: ", 1)
        assert "\n" not in path + cause
        return cause

    return message


@pytest.fixture
def edges_of():
    """A graph as {(earlier node, later node): weight}, or if it is directed, {(tail, head): weight}."""

    def edges(graph):
        upper = graph.adjacency.tocoo() if graph.directed else sparse.triu(graph.adjacency, format="coo")
        return {(graph.nodes[i], graph.nodes[j]): w for i, j, w in zip(*upper.coords, upper.data, strict=True)}

    return edges
