from arftool.cli.main import main

main()
