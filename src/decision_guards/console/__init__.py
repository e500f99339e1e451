"""The local web page behind ``decision-guards console``. Each view has a module here, and one in ``static/js``."""
