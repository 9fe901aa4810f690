from eventdetect.cli import main

main()
