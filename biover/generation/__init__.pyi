from .generator import METHODS as METHODS
from .generator import FaceGenerator as FaceGenerator
from .generator import Method as Method
from .generator import Photo as Photo
from .generator import Property as Property
from .generator import load_generator as load_generator
from .generator import settings as settings
from .witness import Witness as Witness
