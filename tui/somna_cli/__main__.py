import sys

from somna_cli.main import main

sys.exit(main())
