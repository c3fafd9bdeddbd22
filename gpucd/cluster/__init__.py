"""Jobs cut into chunks of runs, for this machine or for the workers of a Dask cluster."""

from gpucd.cluster.call import run_on
from gpucd.cluster.roster import connect

__all__ = ["connect", "run_on"]
