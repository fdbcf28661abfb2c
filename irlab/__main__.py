from irlab.cli import main

main()
