import sys

from toolstep.cli import main

sys.exit(main())
