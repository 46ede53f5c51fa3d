import sys

from ogive_service.cli import main

sys.exit(main())
