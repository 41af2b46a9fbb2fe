from . import runtime as runtime
from .embedder import Embedder as Embedder
from .embedder import File as File
from .embedder import Int8Range as Int8Range
from .embedder import Model as Model
from .embedder import Size as Size
from .network import Network as Network
from .recipe import Recipe as Recipe
