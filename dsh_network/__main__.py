import sys

from dsh_network.cli import main

sys.exit(main())
