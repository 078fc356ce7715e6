"""One entry per loss. The pickers, the links, the table and the command line all read `CATALOG`."""

from losses.catalog.built_in import CATALOG
from losses.catalog.entry import Loss
from losses.catalog.own import LossError, add_loss, import_function

__all__ = ["CATALOG", "Loss", "LossError", "add_loss", "import_function"]
