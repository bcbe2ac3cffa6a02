"""Check that `fastseg edit` serves its page from a copy that is installed in a folder, which is the argument."""

import sys
from urllib.request import urlopen

from .standalone import running_editor

if __name__ == "__main__":
    with running_editor(cwd=sys.argv[1]) as (_, address), urlopen(address) as page:
        assert b"fastseg-album" in page.read()
