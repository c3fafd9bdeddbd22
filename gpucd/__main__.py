from gpucd.cli import main

main(prog_name="gpucd")
