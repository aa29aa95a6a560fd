from oddsmith.cli import main

main()
