from nuggetjudge.cli import main

main()
