import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from numba.core.caching import CacheImpl
from numba.core.dispatcher import Dispatcher

import gpucd
from gpucd import jit
from tests.support import random_graph


def test_each_kernel_is_compiled_for_one_signature():
    """A second one would cost seconds of compiling, and count against a time limit."""
    for graph in (random_graph(0), random_graph(0, weights="float"), nx.empty_graph(3), nx.path_graph(2)):
        for method in (
            gpucd.Bsodcs(bees=np.int8(3), limit=0),
            gpucd.GwoLp(iterations=3, crossover=1),
            gpucd.Leiden(),
            gpucd.Bees(effort=0.05, heat=0, scouts=1),
            gpucd.Wolves(effort=0.05),
        ):
            for runs in (1, 3):
                result = gpucd.detect(graph, method=method, runs=runs, resolution=1, device="cpu")
        gpucd.detect(graph, runs=3, initial=np.asfortranarray(result.run_labels), time_limit=0.01)
        gpucd.modularity(graph, gpucd.decode(np.asfortranarray(result.run_labels)))
        result.consensus().stability()
        gpucd.sweep(graph, np.arange(1, 4), runs=2, method="leiden").figures()
        result.compare(np.zeros(len(graph.nodes), np.int8))
    for n, mu in ((100, 0), (np.int16(2000), 0.5)):
        gpucd.detect(gpucd.lfr(n, mu=mu)[0], method="leiden", resolution="auto")
    modules = [module for name, module in sys.modules.items() if name.startswith("gpucd.")]
    kernels = [value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)]
    assert not {kernel.__name__: kernel.signatures for kernel in kernels if len(kernel.signatures) > 1}
    # A routine is not compiled at all if the kernel that calls it comes from the cache.
    kernels = [kernel for kernel in kernels if not kernel.targetoptions.get("no_cpython_wrapper")]
    assert {kernel.__name__: len(kernel.signatures) for kernel in kernels} == {kernel.__name__: 1 for kernel in kernels}
    assert len(kernels) > 10


def test_a_kernel_works_where_no_cache_can_be_written(monkeypatch, caplog):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    jit.load(kernel := jit.kernel(lambda number: number + 1), 0)
    assert kernel(1) == 2
    assert "NUMBA_CACHE_DIR" in caplog.text


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_fork_waits_for_another_thread_s_compilation():
    started, finished = threading.Event(), threading.Event()

    def compilation():
        started.set()
        time.sleep(0.2)
        finished.set()

    (thread := threading.Thread(target=jit.load, args=[compilation])).start()
    started.wait()
    child = multiprocessing.get_context("fork").Process(target=lambda: jit.load(int) or os._exit(not finished.is_set()))
    child.start()
    child.join(20)
    thread.join()
    child.kill()
    assert child.exitcode == 0


def test_the_cache_spares_the_compiler_s_imports_and_notices_an_edit_to_a_helper_in_another_file(tmp_path):
    shutil.copytree(Path(gpucd.__file__).parent, tmp_path / "gpucd", ignore=shutil.ignore_patterns("__pycache__"))

    def decode():
        code = "import gpucd, sys; print(gpucd.decode([0, 1]), 'numba.np.arraymath' in sys.modules)"
        command = [sys.executable, "-B", "-c", code]
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
        return done.stdout.strip(), "compiling" in done.stderr

    assert [decode(), decode()] == [("[0 1] True", True), ("[0 1] False", False)]
    helper = tmp_path / "gpucd" / "labelling.py"
    helper.write_text(helper.read_text().replace("count = np.uint32(0)", "count = np.uint32(5)"))
    assert decode() == ("[5 6] True", True)
