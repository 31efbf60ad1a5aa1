from gofish_env.cli.main import main

main()
