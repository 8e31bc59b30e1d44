import sys

# It cannot be imported without the eval extra, which needs Python 3.11.
collect_ignore = ["confusion/test_models.py"] if sys.version_info < (3, 11) else []
