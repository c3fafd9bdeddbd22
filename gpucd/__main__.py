from gpucd.cli import run

run()
