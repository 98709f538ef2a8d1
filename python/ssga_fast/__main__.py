from ssga_fast.cli import main

main()
