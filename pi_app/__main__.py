from pi_app.cli import main

main()
