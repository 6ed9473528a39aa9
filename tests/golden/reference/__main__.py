"""Lists what .plm files and captures of datagrams hold: python3 -m reference FILE..."""

import sys
from pathlib import Path

from . import listing

for name in sys.argv[1:]:
    sys.stdout.write(listing.to_text(listing.of_path(Path(name))))
