from exes.cli import main

main(prog_name="exes")
